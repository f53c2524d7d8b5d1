"""Names of 0.1.0 that Geness no longer uses, in terms of what took their place."""


def split_tests(source: bytes) -> tuple[bytes, bytes]:
    from geness.model.languages.rust import RUST

    return RUST.split_tests(source)
