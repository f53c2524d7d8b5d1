"""How a guarantee follows its tests and files when they move, and ends when they are deleted."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from posixpath import dirname
from shlex import quote

from geness.model.guarantees.guarantee import Guarantee, is_for_tests
from geness.model.guarantees.words import Word, file_of, is_within, leaf_of, words_in


class Moves:
    """The moves of one task, or the renames that git knows. `exists` tells of today's files and folders."""

    def __init__(self, moves: Iterable[Sequence[str]], exists: Callable[[str], bool]) -> None:
        self._exists = exists
        self._by_old: dict[str, list[str]] = {}
        for old, new in moves:
            self._by_old.setdefault(old, []).append(new)
        self._files = {file_of(old) for old in self._by_old}
        self._paths = {"/".join(parts[:end]) for parts in (f.split("/") for f in self._files) for end in _ends(parts)}

    def followed(self, guarantee: Guarantee, by: str = "") -> Guarantee:
        """Returns the guarantee with its command, files and tests as they are after the moves.

        `by` is the task that made the moves. If it deleted the guarantee's tests, the guarantee ends.
        """
        words = [self._with_place(word) for word in words_in(guarantee.command)]
        named = [word.place for word in words if file_of(word.place) in self._paths and self._is_about_tests(word)]
        moved = [path for path in guarantee.files if path in self._files]
        if guarantee.ended_by or not (named or moved or any(word.is_by_name for word in words)):
            return guarantee
        if by and self._lost_its_tests(guarantee, words, named):
            return guarantee._replace(ended_by=by, ended_how="tests_deleted")
        command = guarantee.command
        for word in reversed(words):
            spelt = self._respelt(word) if word.place in named else self._renamed(word, guarantee.command)
            command = command if spelt is None else command[: word.start] + spelt + command[word.end :]
        files = list(dict.fromkeys(file_of(new) for path in guarantee.files for new in self.of(path) or [path]))
        return guarantee._replace(
            # A file's name may have bytes that no command can.
            command=guarantee.command if re.search("[\0\ud800-\udfff]", command) else command,
            files=files,
            former_files=[*guarantee.former_files, *(path for path in moved if path not in files)],
            tests=[new for test in guarantee.tests for new in self.of(test)],
        )

    def of(self, place: str) -> list[str]:
        """Returns the places that now have what this one had. There are none where all of it was deleted."""
        if file_of(place) not in self._paths:
            return [place]
        if outer := max((old for old in self._by_old if is_within(place, old)), key=len, default=None):
            return [new + place[len(outer) :] for new in self._by_old[outer] if new]
        is_folder = file_of(place) not in self._files
        inner = (new for old, news in self._by_old.items() if is_within(old, place) for new in news)
        left = (new for new in inner if new and not is_within(new, place))
        found = (dirname(file_of(new)) or "." if is_folder else new if "::" in place else file_of(new) for new in left)
        return list(dict.fromkeys([*([] if is_folder and not self._exists(place) else [place]), *found]))

    def _is_about_tests(self, word: Word) -> bool:
        """Whether the moved files that a word names are all for tests.

        A command that runs a source file by its name promises that name, so it does not follow that file.
        """
        files = [path for path in self._files if is_within(path, file_of(word.place))]
        return all(is_for_tests(path) for path in files) if files else False

    def _with_place(self, word: Word) -> Word:
        """Returns the word with a `file::class::test` place, if it names a moved file with dots as unittest does."""
        parts = word.place.split(".") if re.fullmatch(r"\w+(?:\.\w+)*", word.place) else []
        for end in _ends(parts):
            if (path := "/".join(parts[:end]) + ".py") in self._files and word.place != path:
                return word._replace(place="::".join([path, *parts[end:]]))
        return word

    def _respelt(self, word: Word) -> str | None:
        if (places := self.of(word.place)) == [word.place]:
            return None
        if word.place.endswith(".py") != word.text.endswith(".py") or ("::" in word.place) != ("::" in word.text):
            return " ".join(quote(re.sub(r"/|::", ".", re.sub(r"\.py(?=$|::)", "", place))) for place in places)
        return " ".join(map(word.naming, places))

    def _renamed(self, word: Word, command: str) -> str | None:
        if not (word.is_by_name or (word.place and "cargo" in command)):
            return None
        text = word.text
        for old, new in self._new_names():
            text = re.sub(rf"(?<![\w-]){re.escape(old)}(?!\w)", new.replace("\\", r"\\"), text)
        return None if text == word.text else quote(text)

    def _new_names(self) -> Iterator[tuple[str, str]]:
        pairs = ((leaf_of(old), leaf_of(new)) for old, news in self._by_old.items() for new in news)
        return ((old, new) for old, new in pairs if old and new and old != new)

    def _lost_its_tests(self, guarantee: Guarantee, words: Sequence[Word], named: Sequence[str]) -> bool:
        if not any("" in news for news in self._by_old.values()):
            return False
        from geness.model.runners.commands import may_start_tests

        chosen = [word.place for word in words if word.place in named or _names_tests(word, guarantee)]
        if chosen and not any(map(self.of, chosen)):
            return True
        patterns = [word.text.rpartition("=")[2] for word in words if word.is_by_name and not _is_option(word)]
        known = guarantee.tests or [path for path in guarantee.files if is_for_tests(path)]
        deleted = (old for old in self._by_old if leaf_of(old) and not self.of(old))
        named_outright = [old for old in deleted if any(leaf_of(old) == text.strip("^$") for text in patterns)]
        own = named_outright or [
            test
            for test in known
            if any(is_within(test, place) for place in chosen or ["."])
            and (not patterns or any(text.strip("^$") in test or leaf_of(test) in text for text in patterns))
        ]
        return bool(own) and not any(map(self.of, own)) and may_start_tests(guarantee.command)


def _names_tests(word: Word, guarantee: Guarantee) -> bool:
    path = file_of(word.place)
    has_own = any(is_within(file, path) for file in guarantee.files if is_for_tests(file))
    return bool(path) and (has_own or ("." in path and is_for_tests(path)))


def _is_option(word: Word) -> bool:
    return word.text.startswith("-") and "=" not in word.text


def _ends(parts: Sequence[str]) -> range:
    return range(1, len(parts) + 1)
