"""How surprising a week's count is, given the weeks before it.

Counts are negative binomial. A group of tickets is expected to keep its usual share of the desk, so growth,
holidays and busy weeks cancel out; whole weeks cancel the weekday pattern.
A cause that has no words of its own is missed when it adds fewer tickets than the desk's usual swing.
"""

from typing import NamedTuple

import numpy as np
import scipy  # It loads `stats` and `special` at their first use, so a program starts without them.
from numpy.typing import NDArray

Column = NDArray[np.float64]

ALPHA = 0.025  # The chance of a false correlation in one investigation, over everything that it tries.
FEWEST_WEEKS = 3
FEWEST_TICKETS = 4
LEAST_RISE = 1.5
_TREND_WEEKS = 13
_ENOUGH_TICKETS = 100  # With fewer in those weeks, noise matters more than trend.
_CALMEST = 0.8  # A group that holds its level while the rest goes on holiday has not jumped.
_STEADIEST = 25.0  # The gamma shape of a desk whose weeks vary by a fifth: none is trusted to be steadier.
_ORDINARY_WEEK = 1.5
_EPISODE = 1e-3
_MOST_EPISODES = 2
_SHRINKAGE = 5.0
_FEWEST_PLACEBOS = 8


class Level(NamedTuple):
    """The tickets expected in the week, and the gamma shape of the weeks' variation around that."""

    mean: float
    shape: float


def tail(count: Column | float, mean: Column | float, shape: Column | float) -> Column:
    """Give P(X >= count) for a negative binomial. It is `scipy.stats.nbinom.sf` without that call's overhead."""
    chance = scipy.special.betainc(np.maximum(count, 1e-9), shape, mean / (mean + shape))
    return np.asarray(np.clip(chance, 1e-300, 1), dtype=float)


def level_of(totals: Column) -> Level:
    recent = totals[-_TREND_WEEKS:] if totals[-_TREND_WEEKS:].sum() >= _ENOUGH_TICKETS else totals
    middle = float(np.median(recent))
    reach = 3 * max(1.48 * float(np.median(np.abs(recent - middle))), np.sqrt(middle + 1))
    recent = np.clip(recent, middle - reach, middle + reach)  # An earlier incident or holiday is no trend.
    weeks = np.arange(len(recent))
    slope, start = np.polyfit(weeks, recent, 1) if len(recent) >= 8 else (0.0, recent.mean())
    noise = float(((recent - start - slope * weeks) ** 2).sum() / max(len(recent) - 2, 1))
    # A slope that noise could have made is mostly ignored.
    trust = slope**2 / (slope**2 + 4 * noise / max(float(weeks.var()) * len(weeks), 1) + 1e-9)
    usual = max(float(recent.mean()), 0.25)
    mean = usual + trust * max(slope, 0) * (len(recent) + 1) / 2  # A decline may end in any week.
    spread = max(noise - usual, 0) / usual**2 + 2 * max(noise, usual) / usual**2 / len(recent)
    return Level(float(mean), 1 / spread)


def rise_in_total(totals: Column, now: float) -> tuple[float, float]:
    """Give the count expected of the week after `totals`, and the p-value of the count that it has `now`."""
    level = level_of(totals)
    return level.mean, float(tail(now, level.mean, level.shape))


def rise_in_groups(past: Column, totals: Column, now: Column, total: float) -> tuple[Column, Column]:
    """Give that count and p-value for each group, a column of `past`, allowing for how busy the rest is."""
    kept = ~_episodes(past, totals)
    seen = (past * kept).sum(axis=0) + 0.5
    share = seen / ((totals[:, None] * kept).sum(axis=0) + 1)
    fitted = totals[:, None] * share
    beyond_chance = (((past - fitted) ** 2 - fitted * (1 - share)) * kept).sum(axis=0)
    # A large group moves the total that it is a share of, which hides that much of its own variation.
    own = np.maximum(beyond_chance, 0) / ((((fitted * (1 - share)) ** 2) * kept).sum(axis=0) + _SHRINKAGE)

    level, rest = level_of(totals), total - now
    usual_rest = level.mean * (1 - share)
    # While the rest of the desk looks ordinary, its history says how busy a week can be; otherwise only the rest does.
    prior = np.where(rest <= _ORDINARY_WEEK * usual_rest + 1, min(level.shape, _STEADIEST), 1.0)
    busy = np.maximum(_CALMEST, np.maximum((prior + rest) / (prior + usual_rest), rest / (usual_rest + 1)))
    mean = level.mean * share * busy
    return mean, tail(now, mean, 1 / (1 / (prior + rest) + 1 / seen + own))


def _episodes(past: Column, totals: Column) -> NDArray[np.bool_]:
    """Mark the weeks of a group's earlier incidents, which must not hide this one. A habit is not marked."""
    calm = np.argsort(past / (totals[:, None] + 1), axis=0)[: max(int(0.85 * len(past)), 1)]
    share = (np.take_along_axis(past, calm, axis=0).sum(axis=0) + 0.5) / (totals[calm].sum(axis=0) + 1)
    usual = np.maximum(totals[:, None] - past, 1) * share / (1 - share)
    high: NDArray[np.bool_] = (past >= 3) & (past > 2 * usual) & (tail(past, usual, 10.0) < _EPISODE)
    runs = high[0] + (high[1:] & ~high[:-1]).sum(axis=0)
    is_the_new_normal = high[-2:].all(axis=0)
    episodes: NDArray[np.bool_] = high & (runs <= _MOST_EPISODES) & ~is_the_new_normal
    return episodes


def allow_for_trials(p: float, tried: int, placebos: list[float]) -> float:
    """Correct a p-value by Bonferroni's bound, or by the same search's finds in earlier weeks if that is stricter.

    `placebos` holds the least p-value of each of those weeks. Real words and labels come in bursts that no
    model of counts knows; the largest surprise of a week is close to Gumbel, so that is fitted to them.
    """
    bound = min(1.0, p * tried)
    if len(placebos) < _FEWEST_PLACEBOS:
        return bound
    upper = min(0.8, 1 - 3 / len(placebos))  # This stays clear of the few weeks that held a real incident.
    middle, high = np.quantile(-np.log(placebos), [0.5, upper])
    scale = max(1.0, (high - middle) / np.log(np.log(0.5) / np.log(upper)))
    return max(bound, float(-np.expm1(-np.log(2) * np.exp(min((np.log(p) + middle) / scale, 5)))))


def more_often(count: float, total: float, other_count: float, other_total: float) -> float:
    """Fisher's one-sided p-value that the first share is above the second."""
    a, n, both, everyone = (round(x) for x in (count, total, count + other_count, total + other_total))
    return float(scipy.stats.hypergeom.sf(a - 1, everyone, both, n)) if a else 1.0
