"""Check entities against their classes, and outputs against their targets.

An error stops the map from loading or compiling. Lua can add classes, names and inputs while the
game runs, so what is merely not defined is a warning.
"""

import re
from collections import Counter
from typing import Final

from toolgun.maps.blocks import Pair
from toolgun.maps.fgd import Definitions, EntityClass
from toolgun.maps.findings import Findings, key_span, value_span
from toolgun.maps.geometry import numbers
from toolgun.maps.instances import Placed
from toolgun.maps.model import ESCAPE, Output
from toolgun.maps.scripts import Scripted
from toolgun.maps.wiring import SPECIAL_NAMES, Wiring, matches
from toolgun_glua.findings import Severity

# What the engine gives every entity, whether or not its FGD class lists it.
_COMMON_KEYS: Final = frozenset(
    (
        *("id", "hammerid", "classname", "origin", "angles", "angle", "spawnflags", "targetname"),
        *("parentname", "model", "rendermode", "renderfx", "rendercolor", "renderamt", "effects"),
        *("disableshadows", "disablereceiveshadows", "target", "speed", "health", "solid"),
        *("globalname", "damagefilter", "mapversion", "comment", "world_mins", "world_maxs"),
        *("vbsp_version", "vbsp_exe", "gmod_allowphysgun", "gmod_allowtools"),
    )
)
_COMMON_INPUTS: Final = frozenset(
    (
        *("kill", "killhierarchy", "use", "addoutput", "alpha", "color", "setteam", "teamnum"),
        *("setparent", "setparentattachment", "setparentattachmentmaintainoffset", "clearparent"),
        *("setdamagefilter", "enabledamageforces", "disabledamageforces", "alternativesorting"),
        *("dispatcheffect", "dispatchresponse", "addcontext", "removecontext", "clearcontext"),
        *("disableshadow", "enableshadow", *(f"fireuser{n}" for n in range(1, 5))),
    )
)
_COMMON_OUTPUTS: Final = frozenset(f"onuser{n}" for n in range(1, 5))
_UNLISTED_CLASSES: Final = ("prop_physics_respawnable", "info_player_teamspawn")
"""The game's own Lua deals with these, although its FGD leaves them out."""
_NAMING_TYPES: Final = frozenset(("target_destination", "filterclass"))
_NEEDED_NAMES: Final = re.compile(r"parentname|filtername|damagefilter|template\d+|filter\d+")
"""Keys that plainly fail without their entity. Others are often left over, and do no harm."""
_PLACEHOLDERS: Final = frozenset(("", "0", "-1", "none", "null", "<none>"))
_MAX_REPEATS: Final = 3
_THROUGH_PROXY: Final = "instance:"


def validate(wiring: Wiring, definitions: Definitions, scripted: Scripted) -> Findings:
    return _Validation(wiring, definitions, scripted).run()


class _Validation:
    def __init__(self, wiring: Wiring, definitions: Definitions, scripted: Scripted) -> None:
        self.wiring, self.definitions, self.scripted = wiring, definitions, scripted
        self.found = Findings()
        self.later = {"player", *wiring.names_given_later(), *scripted.names}
        self.unseen = {
            (it.prefix.lower(), it.suffix.lower()) for _, it, _ in wiring.assembly.missing
        }
        self.odd_classes: Counter[str] = Counter()
        self.odd_keys: set[tuple[str, str]] = set()
        self.classes_of: dict[str, set[str]] = {}

    def run(self) -> Findings:
        for entity, _, why in self.wiring.assembly.missing:
            span = value_span(entity.keys["file"])
            self.found.add(entity.document, span, "map-missing-instance", "warning", why)
        for placed in self.wiring.assembly.placed:
            definition = self._class_of(placed)
            self._keys(placed, definition)
            for output in placed.entity.outputs:
                if self._is_well_formed(placed, output):
                    self._event(placed, definition, output)
                    self._target(placed, output)
        self.found.notes += (
            f"{number} entities have the unknown class `{name}`. {_MAX_REPEATS} are listed."
            for name, number in self.odd_classes.most_common(20)
            if number > _MAX_REPEATS
        )
        return self.found

    def _add(
        self, at: Placed, span: tuple[int, int], rule: str, severity: Severity, message: str
    ) -> None:
        self.found.add(at.entity.document, span, rule, severity, message)

    def _class_of(self, placed: Placed) -> EntityClass | None:
        entity, known = placed.entity, self.definitions.classes
        name = entity.classname
        if not name:
            span = entity.start, entity.start + len("entity")
            self._add(placed, span, "map-unknown-class", "error", "This entity has no `classname`.")
        elif self.definitions.has_engine and not self._is_class(name):
            self.odd_classes[name] += 1
            if self.odd_classes[name] > _MAX_REPEATS:
                return None
            advice = self.found.suggest(name, [*known, *self.scripted.classes])
            message = f"No FGD or scripted entity defines the class `{name}`.{advice}"
            span = value_span(entity.keys["classname"])
            self._add(placed, span, "map-unknown-class", "warning", message)
        return known.get(name)

    def _is_class(self, name: str) -> bool:
        groups = self.definitions.classes, self.scripted.classes, _UNLISTED_CLASSES
        return any(name in group for group in groups)

    def _keys(self, placed: Placed, definition: EntityClass | None) -> None:
        members = definition.keys if definition else {}
        for key, pair in placed.entity.keys.items():
            if '"' in pair.value:
                self._quote(placed, pair)
            elif member := members.get(key):
                if pair.value and (member.type in _NAMING_TYPES or key == "parentname"):
                    self._named_by_key(placed, key, pair)
            elif key in ("parentname", "filtername"):
                self._named_by_key(placed, key, pair)
            elif definition and key not in _COMMON_KEYS:
                self._unknown_key(placed, definition, key, pair)

    def _quote(self, placed: Placed, pair: Pair) -> None:
        message = f"The value of `{pair.key}` holds a `\"`, so the map cannot be loaded. Use `'`."
        self._add(placed, value_span(pair), "map-quote-in-value", "error", message)

    def _unknown_key(self, placed: Placed, definition: EntityClass, key: str, pair: Pair) -> None:
        """Once for each class and key: a map from an older FGD has the same one on every prop."""
        name = placed.entity.classname
        if (name, key) in self.odd_keys or key in definition.outputs or name == "func_instance":
            return
        self.odd_keys.add((name, key))
        advice = self.found.suggest(key, [it.name for it in definition.keys.values()])
        message = f"The FGD gives `{name}` no key `{pair.key}`.{advice}"
        self._add(placed, key_span(pair), "map-unknown-key", "info", message)

    def _named_by_key(self, placed: Placed, key: str, pair: Pair) -> None:
        # A parent may be followed by an attachment.
        name = pair.value.partition(",")[0] if key == "parentname" else pair.value
        if placed.scope.value(name).lower() not in _PLACEHOLDERS:
            severity: Severity = "warning" if _NEEDED_NAMES.fullmatch(key) else "info"
            self._exists(placed, name, value_span(pair), severity, f"`{pair.key}`")

    def _is_well_formed(self, placed: Placed, output: Output) -> bool:
        pair, fields = output.pair, output.fields
        if '"' in pair.value:
            self._quote(placed, pair)
            return False
        if len(fields) > 5 and ESCAPE not in pair.value:
            problem = "has a comma in its parameter, and commas separate its fields"
        elif len(fields) < 2:
            problem = "is not of the form `target,input,parameter,delay,times`"
        elif any(it.strip() and "$" not in it and not numbers(it, 1) for it in fields[3:5]):
            problem = "needs numbers for its delay and its times to fire"
        else:
            return True
        self._add(placed, value_span(pair), "map-bad-output", "error", f"`{pair.key}` {problem}.")
        return False

    def _event(self, placed: Placed, definition: EntityClass | None, output: Output) -> None:
        event = output.event.lower()
        if not definition or event in definition.outputs or event in _COMMON_OUTPUTS:
            return
        if not event.startswith(_THROUGH_PROXY) and not self._handles(definition.name, event):
            advice = self.found.suggest(event, [it.name for it in definition.outputs.values()])
            message = f"The FGD gives `{definition.name}` no output `{output.event}`.{advice}"
            self._add(placed, key_span(output.pair), "map-unknown-output", "warning", message)

    def _target(self, placed: Placed, output: Output) -> None:
        if not output.target:
            message = f"`{output.event}` has no target."
            self._add(placed, value_span(output.pair), "map-missing-target", "warning", message)
        elif self._exists(placed, output.target, output.span(0), "warning", f"`{output.event}`"):
            self._input(placed, output)

    def _exists(
        self, placed: Placed, written: str, span: tuple[int, int], severity: Severity, user: str
    ) -> bool:
        """Report a name that reaches nothing. True if all that it may reach is known."""
        name = placed.scope.name(written)
        lower = name.lower()
        if lower in SPECIAL_NAMES:
            return lower == "!self"
        if lower in self.later or ("*" in lower and any(matches(lower, it) for it in self.later)):
            return False
        if found := self.wiring.find(lower):
            if not placed.entity.hidden and all(it.entity.hidden for it in found):
                message = f"{user} names `{name}`, which is hidden and so is not compiled."
                self._add(placed, span, "map-missing-target", "info", message)
            return True
        # A class may have members later, and `&` marks the copies that a template makes.
        if self._is_class(lower) or "$" in name or self.wiring.find(lower.partition("&")[0]):
            return False
        if not any(lower.startswith(start) and lower.endswith(end) for start, end in self.unseen):
            advice = self.found.suggest(
                name, SPECIAL_NAMES if name[0] == "!" else self.wiring.by_name
            )
            message = f"{user} names `{name}`, but no entity has that name.{advice}"
            self._add(placed, span, "map-missing-target", severity, message)
        return False

    def _input(self, placed: Placed, output: Output) -> None:
        name = placed.scope.value(output.input)
        lower, target = name.lower(), placed.scope.name(output.target).lower()
        if lower in _COMMON_INPUTS or lower.startswith(_THROUGH_PROXY) or "$" in name:
            return
        if target == "!self" or target not in self.classes_of:
            receivers = self.wiring.receivers(placed, output)
            self.classes_of[target] = {it.entity.classname for it in receivers}
        classes = sorted(self.classes_of[target])
        known = [it for name in classes if (it := self.definitions.classes.get(name))]
        # Many keys can also be set by an input of the same name.
        if len(known) < len(classes) or any(
            lower in it.inputs or lower in it.keys or self._handles(it.name, lower) for it in known
        ):
            return
        advice = self.found.suggest(name, [i.name for it in known for i in it.inputs.values()])
        kinds = " or ".join(f"`{it}`" for it in classes[:4])
        message = f"The FGD gives {kinds} no input `{name}`.{advice}"
        self._add(placed, output.span(1), "map-unknown-input", "warning", message)

    def _handles(self, classname: str, word: str) -> bool:
        """Whether the Lua of a scripted class has this input or output, which its FGD lacks."""
        return word in self.scripted.classes.get(classname.lower(), ())
