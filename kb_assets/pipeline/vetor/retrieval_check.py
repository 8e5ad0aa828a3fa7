"""The retrieval check: what search ranks and shows for the key's questions, against the last pass."""

from collections.abc import Sequence

from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.hashing import hash64
from kb_assets.pipeline.step import Check, Counts, StepContext
from kb_assets.pipeline.vetor.file_key import key_of_file
from kb_assets.pipeline.vetor.questions_file import BadFile, fault_in
from kb_assets.search.rankings import DEFAULT_RANKING
from kb_assets.search.training import metrics, no_answer, showing
from kb_assets.search.training.answer_key import Pair
from kb_assets.search.training.evaluation import Result, measure, stored_models
from kb_assets.search.training.keys import ENOUGH_QUESTIONS, Key, key_of_history

_SQL = queries("evaluation")
_EMBEDDERS = queries("embedders")
_QUESTIONS = 100
_COMPLAINTS = 20
_SURELY_FINDABLE = 0.2
_FAILED = "The retrieval check failed:"


def check_retrieval(context: StepContext) -> Counts:
    """Search has `regressed` if it finds nothing where a plainer ranking does, or is surely worse than before."""
    database, job = context.database, context.job
    if job.one(bool, _EMBEDDERS["pretrained_is_due"]):
        return {"skipped": 1}  # The index is about to be built again, and that one is measured.
    try:
        file = database.settings.questions_file
        own = key_of_file(database, file, _QUESTIONS) if file else None
    except BadFile as error:  # Raising it would stop the load.
        return {"file_fault": error.code, "file_line": error.line}
    # On a busy desk the sensor comes here every few minutes, and the check would keep a core busy.
    # A load asks the desk's own questions each time, since the file may have been edited.
    occasion = {**context.scope, "by_sensor": context.by_sensor, "has_file": bool(own)}
    if recent := job.first(Counts, _SQL["recent_pass"], occasion):
        return {**recent["contagens"], "reused": 1}
    key = own or key_of_history(database, _QUESTIONS, stored_models(database)[1].trained_until)
    counts, results = measure(database, key)
    # The figures that need no key would double the time, and it is a fit that moves them.
    kept = job.first(Counts, _SQL["shown_since_last_fit"], context.scope)
    others = (
        kept["shown"]
        if kept
        else showing.without_a_key(database, no_answer.complaints(database, _COMPLAINTS))
    )
    counts["shown"] = others | counts["shown"]
    now = {_identity(key, pair): result for pair, result in zip(key.pairs, results, strict=True)}
    ranks_worse, shows_worse = _against_last_pass(job, now)
    regressed = ranks_worse or shows_worse or _finds_nothing(counts)
    if not regressed:
        rows = ((name, each.ranks.get(DEFAULT_RANKING), each.shown.is_right) for name, each in now.items())
        with job.transaction():
            job.execute(_SQL["forget_ranks"])
            copy_rows(job, "controle.avaliacao", "pergunta posicao acertou", rows)
    return {**counts, "regressed": int(regressed), "shows_worse": int(shows_worse)}


def _identity(key: Key, pair: Pair) -> int:
    """Name a question, so that it is compared only with itself under the same key. Its text is not kept."""
    if pair.ticket is None:
        return hash64(f"{pair.question.model_dump_json()} {sorted(pair.answers)}")
    return pair.ticket if key.name == "citations" else hash64(f"{key.name} {pair.ticket}")


def _finds_nothing(counts: Counts) -> bool:
    found = {name: scores["hit@50"] for name, scores in counts["rankings"].items()}
    # Where no ranking finds anything, it is the key that says nothing about the text.
    is_findable = counts["questions"] >= ENOUGH_QUESTIONS and max(found.values()) >= _SURELY_FINDABLE
    return is_findable and not found[DEFAULT_RANKING]


def _against_last_pass(job: Connection, now: dict[int, Result]) -> tuple[bool, bool]:
    """Tell whether the ranking is surely worse, and whether what is shown is."""
    ranked: list[Sequence[float]] = []
    # Answers and refusals are judged apart, since moving the bar trades one for the other.
    shown: dict[bool, list[Sequence[float]]] = {True: [], False: []}
    for name, rank, was_right in job.all(tuple[int, metrics.Rank, bool | None], _SQL["last_ranks"]):
        result = now.get(name)
        if result and result.ranks:
            ranked.append(metrics.reciprocal([result.ranks[DEFAULT_RANKING], rank]))
        if result and was_right is not None:
            shown[result.shown.has_answer].append((float(result.shown.is_right), float(was_right)))
    return _surely_fell(ranked), any(map(_surely_fell, shown.values()))


def _surely_fell(now_and_before: list[Sequence[float]]) -> bool:
    if len(now_and_before) < ENOUGH_QUESTIONS:
        return False
    _, at_best = metrics.paired_interval(*zip(*now_and_before, strict=True))
    return at_best < 0


def _advice(counts: Counts) -> str | None:
    if reason := counts.get("file_fault"):
        fault = fault_in("KB_QUESTIONS_FILE", reason, counts["file_line"])
        return f"{_FAILED} {fault} The check runs again with `kb load --refit`."
    if counts.get("shows_worse"):
        return f"{_FAILED} what search shows is right less often than before. See `kb eval`."
    if counts.get("regressed"):
        return f"{_FAILED} search finds fewer right tickets than before. See `kb eval`."
    return None


CHECK = Check(
    "retrieval_benchmark",
    "Asks the desk's own questions, or the history's, and fails when what search ranks or shows is surely "
    "worse than before.",
    run=check_retrieval,
    advice=_advice,
    recorded_as="vetor/avaliacao",
)
