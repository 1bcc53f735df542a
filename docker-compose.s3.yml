# Datasets in S3-compatible storage, and no shared disk:
#   docker compose -f docker-compose.yml -f docker-compose.s3.yml up
x-s3: &s3
  volumes: !reset []
  environment:
    WOLFSIFT_STORAGE_URL: ${WOLFSIFT_STORAGE_URL:?give s3://BUCKET/PREFIX}
    AWS_ENDPOINT_URL: ${AWS_ENDPOINT_URL:?give the address of the storage}
    AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?give its key}
    AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?give its secret}
    AWS_DEFAULT_REGION: ${AWS_DEFAULT_REGION:-us-east-1}

services:
  api: *s3
  worker: *s3
