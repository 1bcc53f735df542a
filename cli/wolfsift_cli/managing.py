"""`show`, `cancel` and `delete`: the work that a server holds."""

from typing import Annotated

from typer import Argument, Option, echo

from wolfsift_cli import flags
from wolfsift_contract.errors import InvalidInput

Id = Annotated[str, Argument(metavar="ID", help="The id of a job or a study.")]


def show(
    id: Id,
    wait: Annotated[bool, Option("--wait", help="Wait until it has ended.")] = False,
    server: flags.Server = None,
    as_json: flags.AsJson = False,
    html: flags.HtmlFile = None,
    save_model: flags.ModelFile = None,
    held_out: flags.HeldOutFile = None,
    reduced: flags.ReducedFile = None,
) -> None:
    """Show the result of a job or a study, or how far it has come."""
    from wolfsift_cli import files, printing, remote
    from wolfsift_client import Client, NoResult
    from wolfsift_contract.resources import Study

    outputs = files.Outputs(html, save_model, held_out, reduced)
    outputs.check([])
    with Client(server) as client:
        work = remote.find_work(client, id)
        if isinstance(work, Study) and (save_model or held_out or reduced):
            raise InvalidInput("A study has only a report to write. Give the id of one of its jobs: `wolfsift jobs`.")
        # Waiting for work that ended badly raises its cause.
        if wait or (work.finished and work.status != "succeeded"):
            work = client.wait(work, progress=None if wait else False)
        if not work.finished:
            printing.print_status(work, as_json)
            if any(outputs):
                raise NoResult("There is nothing to write yet. Add --wait.")
        elif isinstance(work, Study):
            one_job_each = {job.dataset: job.id for job in work.jobs}
            names = {dataset: client.job(job).dataset.name for dataset, job in one_job_each.items()}
            study_report = client.report(work)
            printing.print_study(study_report, names, as_json)
            if html:
                files.write_study_page(html, study_report, names)
        else:
            selection = remote.RemoteSelection(client, work)
            printing.print_report(selection.report, as_json)
            outputs.write(selection)


def cancel(id: Id, server: flags.Server = None) -> None:
    """Stop a job or a study."""
    from wolfsift_cli import printing, remote
    from wolfsift_client import Client

    with Client(server) as client:
        printing.print_status(client.cancel(remote.find_work(client, id)), as_json=False)


def delete(
    id: Annotated[str, Argument(metavar="ID", help="The id of a job, a study or a dataset.")],
    server: flags.Server = None,
) -> None:
    """Erase a job or a study, with its results, or a dataset."""
    from wolfsift_cli import remote
    from wolfsift_client import Client

    with Client(server) as client:
        client.delete(remote.find(client, id))
    echo("Deleted.")
