"""The Lua agent, packed for the link."""

from pathlib import Path

from toolgun.bundled import agent_dir


def agent_bundle(folder: Path | None = None) -> bytes:
    """The boot script, then `\\0name\\0source` for every other file but the loaders."""
    root = folder or agent_dir()
    sources = {
        path.relative_to(root).with_suffix("").as_posix(): path.read_bytes()
        for path in sorted(root.rglob("*.lua"))
        if path.parent != root / "loaders"
    }
    boot = sources.pop("core/boot")
    return boot + b"".join(b"\0%s\0%s" % (name.encode(), text) for name, text in sources.items())
