"""The editor's own settings. What runs code is set here, out of a workspace's reach."""

from dataclasses import dataclass

SECTION = "toolgun"


@dataclass
class Settings:
    live: bool = False
    """Whether the client takes toolgun's own notifications."""
    reload_on_save: bool = False
    _initial: bool = False

    def start_from(self, options: object) -> None:
        section = section_of(options)
        self.live = isinstance(section, dict) and section.get("live") is True
        self._initial = self.reload_on_save = _reloads(section) is True

    def update(self, section: object) -> None:
        """What the section leaves out goes back to its value at the start."""
        given = _reloads(section)
        self.reload_on_save = self._initial if given is None else given is True


def section_of(settings: object) -> object:
    return settings.get(SECTION) if isinstance(settings, dict) else None


def _reloads(section: object) -> object:
    return section.get("reloadOnSave") if isinstance(section, dict) else None
