from kb_assets.investigation import decisions, inquiry
from kb_assets.investigation.view import show
from kb_assets.search.searcher import open_searcher
from kb_assets.serving.keys import Caller

ASKER = Caller("tester")


def ask(base, work):
    """What `work` does with a staff searcher, as it is shown. It must have words in both languages."""
    with open_searcher(base.database) as searcher:
        trail = work(searcher)
    assert show(trail, base.settings, "portuguese").question
    return show(trail, base.settings, "english")


def spike(base, **options):
    return ask(base, lambda searcher: inquiry.spike(searcher, ASKER, **options))


def platform(base, check=None):
    return ask(base, lambda searcher: inquiry.platform(base.database, searcher, ASKER, check))


def read(base, number):
    return ask(base, lambda searcher: inquiry.store_of(searcher, None).read(number))


def resume(base, number):
    return ask(base, lambda searcher: inquiry.resume(base.database, searcher, ASKER, number))


def decide(base, number, approved=True, by="Marta"):
    return ask(base, lambda searcher: decisions.decide(searcher, by, number, approved))
