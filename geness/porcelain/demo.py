from typing import Any

from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.features.demo import project as demo_project
from geness.features.demo.playground import Playground
from geness.model.codes import Code
from geness.model.result import Next, Result, refusal


@frozen
class Scene:
    run: str
    decision: str
    codes: tuple[str, ...]


@frozen
class Demo:
    state: str
    project: str
    home: str
    documents: str
    steps: tuple[Scene, ...]


def demo(workspace: Workspace) -> Result[Demo]:
    playground = Playground(workspace.environment, demo_project.FILES)
    scenes: list[Scene] = []

    def tell(text: str, indent: str = "") -> None:
        for line in text.split("\n"):
            workspace.progress(f"{indent}{line}".rstrip(), False)

    def geness(*arguments: str, holds_with: str | None = None) -> Any:
        shown = " ".join(["geness", *(f'"{word}"' if " " in word else word for word in arguments)])
        result = playground.geness(*arguments)
        codes = tuple(reason["code"] for reason in result["reasons"])
        scenes.append(Scene(shown, result["decision"], codes))
        tell(f"$ {shown}\n{result['decision']}  {(result['task'] or {}).get('state', '')}", "  ")
        for reason in result["reasons"]:
            tell(f"{reason['code']} {reason['subject']}: {reason['message']}".replace("\n", "\n  "), "    ")
        if codes != ((holds_with,) if holds_with else ()):
            message = f"`{shown}` did not go as the demo expects. Its project is in {playground.folder}."
            raise refusal(Code.INTERNAL_ERROR, "demo", message)
        return result

    tell("1. A request becomes a contract. Geness writes the card, and the user approves it.")
    geness("setup")
    geness("brief", "start", "--quick", demo_project.REQUEST)
    playground.write("../contract.toml", demo_project.CONTRACT)
    request = geness("contract", "../contract.toml", holds_with="approval_required")["data"]["request"]
    tell(request["card"], "    | ")
    geness("approve", request["code"], "--scripted")
    geness("impl")

    tell("\n2. The agent does half of the work and says that it is done.")
    playground.write("slug.py", demo_project.HALF_DONE)
    geness("verify", holds_with="criterion_failed")
    geness("done", holds_with="criterion_failed")

    tell("\n3. It mends that, and also edits a file that nobody asked about.")
    playground.write("slug.py", demo_project.DONE)
    playground.write("billing.py", demo_project.STRAY)
    geness("verify", holds_with="out_of_scope")

    tell("\n4. With the stray edit undone and the check passing, the task completes.")
    playground.write("billing.py", demo_project.FILES["billing.py"])
    geness("verify")
    task = geness("done")["task"]
    tell("")

    documents = playground.project / task["dir"]
    data = Demo(task["state"], str(playground.project), str(playground.home), str(documents), tuple(scenes))
    return Result(data, next=(Next("user", "geness setup", "Try it in a repository of your own."),))


@command("demo")
def cli(workspace: Workspace) -> Result[Demo]:
    """Watch a small task go from request to completion.

    It runs in a temporary folder with a home of its own, and touches nothing else.
    """
    return demo(workspace)
