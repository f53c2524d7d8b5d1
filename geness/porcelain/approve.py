import click
from attrs import frozen

from geness.engine.approvals.answers import record_answer
from geness.engine.approvals.channels import confirm_in_terminal, users_channel
from geness.engine.approvals.requests import requests_to_answer
from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import words
from geness.model.codes import Code
from geness.model.request import Answer, Kind
from geness.model.result import Reason, Result, refusal, unchanged
from geness.model.speech import speaking
from geness.model.wording import phrase


@frozen
class Answered:
    kind: Kind
    code: str
    answer: Answer


@frozen
class Answers:
    channel: str
    answered: tuple[Answered, ...]


def answer_requests(
    workspace: Workspace, answer: Answer, code: str | None, *, scripted: bool, note: str = ""
) -> Result[Answers]:
    channel = users_channel(workspace, scripted=scripted)
    if scripted and not code:
        raise refusal(Code.INVALID_INPUT, "CODE", phrase("A script must name the card. Give its CODE."))
    requests = requests_to_answer(workspace, code, answer)
    question = phrase("Approve?") if answer == "approved" else phrase("Reject?")
    answered: list[Answered] = []
    left: list[Reason] = []
    for request in requests:
        with speaking(workspace.translation):
            is_confirmed = scripted or confirm_in_terminal(request.card, question)
        if is_confirmed:
            record_answer(workspace, request, answer, channel, note)
            answered.append(Answered(request.kind, request.code, answer))
        else:
            left.append(request.reason)
    notices = (
        () if requests else (unchanged(code or "request", phrase("It was {own_answer} already.", own_answer=answer)),)
    )
    return Result(Answers(channel, tuple(answered)), tuple(left), notices)


def answer_command(name: str, answer: Answer, help_text: str) -> click.Command:
    @click.argument("code", required=False)
    @click.option("--note", metavar="TEXT", help="Your reason, for the agent and the record.")
    @click.option("--scripted", is_flag=True, help="Do not ask. Needs `scripted_approvals = true` in config.toml.")
    def run(workspace: Workspace, code: str | None, note: str | None, scripted: bool) -> Result[Answers]:
        named = words(code, "CODE").lower() or None
        return answer_requests(workspace, answer, named, scripted=scripted, note=words(note, "--note"))

    run.__doc__ = f"{help_text}\n\nOnly the user can. Without a CODE, each pending card is shown in turn."
    return command(name, changes=True)(run)


cli = answer_command("approve", "approved", "Read a card and approve it.")
