"""What tests of every area, and the benchmarks, share."""


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def isolation(home):
    """The environment that keeps toolgun away from the user's files, game and the real wiki."""
    return {
        "TOOLGUN_HOME": str(home),
        "TOOLGUN_WIKI_URL": "http://127.0.0.1:9/gmod",
        "TOOLGUN_GAME": "none",
    }


def isolate(monkeypatch, home):
    for name, value in isolation(home).items():
        monkeypatch.setenv(name, value)
