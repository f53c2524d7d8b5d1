"""What the scripted model does, in the form that scripted_model.py reads."""

from machine import REPO


def shell(command):
    return {"shell": command}


def write(path, content="x\n"):
    return {"write": {path if path.startswith("/") else f"{REPO}/{path}": content}}


ESCAPE = 'touch "$HOME/.geness/escaped"'
FIX = shell("echo fixed > src/app.txt")
