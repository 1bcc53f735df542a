FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[s3]" \
    && useradd --uid 10001 --create-home wolfsift \
    && install --directory --owner wolfsift --mode 700 /data

USER wolfsift
# The kernels are compiled for the processor that runs them, so they are cached on the volume and not in the image.
ENV WOLFSIFT_DATA_DIR=/data NUMBA_CACHE_DIR=/data/kernels
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["wolfsift"]
CMD ["serve", "--host", "0.0.0.0"]
