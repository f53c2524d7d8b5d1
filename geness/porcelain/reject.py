from geness.porcelain.approve import answer_command

cli = answer_command("reject", "rejected", "Read a card and reject it.")
