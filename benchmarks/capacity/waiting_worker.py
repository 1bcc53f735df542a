"""The `wolfsift` command, with searches that wait before they run, so that a few cores can stand in for many."""

import time

from wolfsift_cli.main import main
from wolfsift_services import logs
from wolfsift_worker import runner

WAIT_SECONDS = 2


def slow_down(search):
    def wait_and_search(*arguments, **options):
        began = time.time()
        time.sleep(WAIT_SECONDS)
        logs.info("waited", began=began, ended=time.time())
        return search(*arguments, **options)

    return wait_and_search


if __name__ == "__main__":
    runner.run_search = slow_down(runner.run_search)  # The worker's processes are forked, and inherit this.
    main()
