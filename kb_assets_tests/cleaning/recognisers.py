"""Lists every recogniser from the code itself, and lets a test disable them one at a time."""

import inspect
import pkgutil
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib import import_module
from types import ModuleType, SimpleNamespace

import pytest

from kb_assets import cleaning
from kb_assets.cleaning.engine.cues import CuedPattern
from kb_assets.cleaning.engine.spans import Recogniser, Scanner
from kb_assets.cleaning.lang.sensitive_rule import Rule
from kb_assets.cleaning.sensitive import detector

# The functions and regular expressions of these packages and modules count as recognisers.
ROUTINES = ("secrets", "identifiers", "names", "threads", "ocr", "engine.structure")
# These serve the chat, erasure, the customers' names, training and spaCy, or only run when a cleaner is built.
LEFT_OUT = (
    *("secrets.dialogue", "secrets.clauses"),
    *("names.customers", "names.glued", "names.usage", "names.guess", "identifiers.phone_numbers"),
    *("names.directory.words_of", "names.directory.given_name_first", "threads.citations.without_citations"),
)
PATTERN = re.Pattern | CuedPattern
MATCHES_NOTHING = re.compile("(?!)()()")  # A replacement may name its groups.


def modules() -> list[ModuleType]:
    return [
        import_module(each.name) for each in pkgutil.walk_packages(cleaning.__path__, "kb_assets.cleaning.")
    ]


def pattern_recognisers() -> list[Recogniser]:
    scanners = [
        value for module in modules() for value in vars(module).values() if isinstance(value, Scanner)
    ]
    return list(dict.fromkeys(each for scanner in scanners for each in scanner.recognisers))


def sensitive_rules() -> list[Rule]:
    return [rule for rules in detector._RULES.values() for rule in rules]


def functions() -> Iterator[tuple[str, object, Callable]]:
    """Give the name of each function and method of the routines, what holds it, and the function."""
    for module in modules():
        classes = [value for value in vars(module).values() if inspect.isclass(value)]
        for holder in (module, *classes):
            for value in vars(holder).values():
                if getattr(value, "__module__", None) == module.__name__ and inspect.isroutine(value):
                    name = f"{module.__name__.removeprefix('kb_assets.cleaning.')}.{value.__qualname__}"
                    if name.startswith(ROUTINES) and not name.startswith(LEFT_OUT):
                        yield name, holder, value


def regular_expressions() -> Iterator[tuple[str, dict, str]]:
    """Give the name of each compiled pattern of the routines, the dictionary that holds it, and its key there."""
    for module in modules():
        prefix = module.__name__.removeprefix("kb_assets.cleaning.")
        if prefix.startswith(ROUTINES) and not prefix.startswith(LEFT_OUT):
            for name, value in vars(module).items():
                if isinstance(value, PATTERN) and name.startswith("_"):
                    yield f"{prefix}.{name}", vars(module), name
                elif isinstance(value, dict) and isinstance(value.get("english"), PATTERN):
                    yield from ((f"{prefix}.{name} {language}", value, language) for language in value)


def stand_ins(function: Callable) -> dict[str, Callable]:
    """Give the ways to disable a function, by its return type. One that only builds a value has none."""
    returns = inspect.formatannotation(inspect.signature(function).return_annotation)
    if returns == "bool":
        return {"always false": lambda *_: False, "always true": lambda *_: True}
    if returns.startswith(("collections.abc.Iterator", "list[")):
        return {"finds nothing": lambda *_: []}
    if returns.endswith("| None") and not returns.startswith("tuple"):
        return {"finds nothing": lambda *_: None}
    if function.__name__.startswith("end_of_"):
        return {"finds nothing": lambda *_: 0}
    if returns.endswith("Cue"):
        return {"finds nothing": lambda *_: inspect.signature(function).return_annotation.NONE}
    if list(inspect.signature(function).parameters)[:1] == ["text"]:
        return {
            "str": {"cuts nothing": lambda text, *_: text},
            "tuple[str, str | None]": {"cuts nothing": lambda text, *_: (text, None)},
            "tuple[list[str], str | None]": {"cuts nothing": lambda text, *_: ([text], None)},
        }.get(returns, {})
    return {}


def _settled(result: object) -> object:
    return list(result) if isinstance(result, Iterator) else result


class Switches:
    """Wraps every recogniser, to disable it on demand and to note the cases in which that could matter."""

    def __init__(self, patch: pytest.MonkeyPatch) -> None:
        self.names: list[str] = []
        self.case = ""
        self.cases_of: dict[str, dict[str, None]] = defaultdict(dict)
        self._disabled = ""
        self._caches = [function for _, _, function in functions() if hasattr(function, "cache_clear")]
        patterns = {
            id(each): f"{each.marker} #{n} {each.labels[:40] or each.pattern[-70:]!r}"
            for n, each in enumerate(pattern_recognisers())
        }
        rules = {
            id(each): f"{each.category} #{n} {each.cues[:50]!r}" for n, each in enumerate(sensitive_rules())
        }
        self.names += [*patterns.values(), *rules.values()]
        span = self._wrap(Recogniser.span, lambda each, *_: {patterns[id(each)]: lambda *_: None})
        accepts = self._wrap(detector._applies, lambda each, *_: {rules[id(each)]: lambda *_: False})
        patch.setattr(Recogniser, "span", span)
        patch.setattr(detector, "_applies", accepts)
        self._wrap_functions(patch)
        for name, holder, key in list(regular_expressions()):
            self.names.append(name)
            patch.setitem(holder, key, self._wrap_regex(name, holder[key]))

    def disable(self, name: str) -> None:
        self._disabled = name
        for cached in self._caches:
            cached.cache_clear()

    def _wrap_functions(self, patch: pytest.MonkeyPatch) -> None:
        wrappers = {}
        for name, holder, function in list(functions()):
            if ways := {f"{name} {way}": stand_in for way, stand_in in stand_ins(function).items()}:
                self.names += ways
                wrappers[id(function)] = self._wrap(function, lambda *_, ways=ways: ways)
                patch.setattr(holder, function.__name__, wrappers[id(function)])
        # A function is also held by the modules that import it, by recognisers, and by their validators.
        validators = [each.accepts for each in pattern_recognisers() if each.accepts]
        importers = [*modules(), import_module(f"{__package__}.digests")]
        for holder in (*importers, *pattern_recognisers()):
            for name, value in list(vars(holder).items()):
                if id(value) in wrappers:
                    patch.setitem(vars(holder), name, wrappers[id(value)])
        for cell in (cell for each in validators for cell in getattr(each, "__closure__", None) or ()):
            if id(cell.cell_contents) in wrappers:
                patch.setattr(cell, "cell_contents", wrappers[id(cell.cell_contents)])

    def _wrap_regex(self, name: str, regex: PATTERN) -> SimpleNamespace:
        def wrapped(method: str) -> Callable:
            stand_in = getattr(MATCHES_NOTHING, method, lambda _: False)
            return self._wrap(getattr(regex, method), lambda *_: {name: stand_in})

        methods = ("match", "fullmatch", "search", "finditer", "findall", "sub", "split", "may_match")
        return SimpleNamespace(**{method: wrapped(method) for method in methods if hasattr(regex, method)})

    def _wrap(self, function: Callable, ways_of: Callable[..., dict[str, Callable]]) -> Callable:
        def switched(*arguments, **keywords):
            ways = ways_of(*arguments)
            if self._disabled in ways:
                return ways[self._disabled](*arguments)
            result = function(*arguments, **keywords)
            if self._disabled:
                return result
            result = _settled(result)
            for name, stand_in in ways.items():
                if result != _settled(stand_in(*arguments)):
                    self.cases_of[name][self.case] = None
            return result

        return switched
