"""Random schedules with known answers: what each task really did, and the events that show it."""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .synth import IDLE, Recording, Task

CPUS = 3
USES = {"R": "runnable", "R+": "runnable", "S": "sleeping", "I": "sleeping", "D": "blocked"}


@dataclass(frozen=True)
class Interval:
    tid: int
    use: str  # running, runnable, sleeping or blocked
    start: int
    end: int
    cpu: int  # on which it ended
    open: bool = False

    @property
    def duration(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Event:
    time: int
    cpu: int
    write: Callable[[Recording], None]


class Schedule:
    """No two events share a time. `rows` has, for each switch, what `sched timehist` should say."""

    def __init__(self, seed: int, steps: int = 400) -> None:
        self.rng = random.Random(seed)
        self.tasks = [Task(100 + n, f"task{n}") for n in range(7)]
        self.events: list[Event] = []
        self.intervals: list[Interval] = []
        self.rows: list[dict[str, int | str | None]] = []
        self.first_seen: dict[int, int] = {}
        self._running = [IDLE] * CPUS
        self._asleep, self._queued = list(self.tasks), list[Task]()
        self._doing: dict[tuple[int, int], tuple[str, int]] = {}
        self._left: dict[tuple[int, int], int] = {}
        self._before_run: dict[int, tuple[int | None, int | None]] = {}
        for time in sorted(self.rng.sample(range(1000, 10_000_000), steps)):
            cpu = self.rng.randrange(CPUS)
            can_switch = self._queued or self._running[cpu] != IDLE
            if self._asleep and (not can_switch or self.rng.random() < 0.4):
                self._wake(time, cpu)
            else:
                self._switch(time, cpu)
        self.start, self.end = self.events[0].time, self.events[-1].time
        for (tid, cpu), (use, since) in self._doing.items():
            place = [t.tid for t in self._running].index(tid) if tid and use == "running" else cpu
            self.intervals.append(Interval(tid, use, since, self.end, place, open=True))

    @staticmethod
    def _key(task: Task, cpu: int) -> tuple[int, int]:
        return task.tid, cpu if task == IDLE else -1

    def _change(self, task: Task, time: int, cpu: int, use: str | None) -> int | None:
        """Returns how long the task did what it now stops doing, if that is known."""
        self.first_seen.setdefault(task.tid, time)
        before = self._doing.pop(self._key(task, cpu), None)
        if use:
            self._doing[self._key(task, cpu)] = use, time
        if not before:
            return None
        self.intervals.append(Interval(task.tid, before[0], before[1], time, cpu))
        return time - before[1]

    def _wake(self, time: int, cpu: int) -> None:
        task = self._asleep.pop(self.rng.randrange(len(self._asleep)))
        self._queued.append(task)
        self._change(task, time, cpu, "runnable")
        write = partial(Recording.waking, time=time, cpu=cpu, task=task, by=self._running[cpu])
        self.events.append(Event(time, cpu, write))

    def _switch(self, time: int, cpu: int) -> None:
        prev, queued = self._running[cpu], self._queued
        new = self._running[cpu] = queued.pop(self.rng.randrange(len(queued))) if queued else IDLE
        states = ["S", "D", "I"] if new == IDLE else list(USES)
        state = "R" if prev == IDLE else self.rng.choice(states)
        if prev != IDLE:
            (queued if USES[state] == "runnable" else self._asleep).append(prev)
        run = self._change(prev, time, cpu, None if prev == IDLE else USES[state])
        off, delay = self._before_run.get(cpu, (None, None))
        row = {"time_ns": time, "cpu": cpu, "tid": prev.tid, "off_ns": off, "delay_ns": delay}
        self.rows.append({**row, "run_ns": run, "state": state})
        self._left[self._key(prev, cpu)] = time
        left = self._left.get(self._key(new, cpu))
        self._before_run[cpu] = left and time - left, self._change(new, time, cpu, "running")
        write = partial(Recording.switch, time=time, cpu=cpu, prev=prev, next=new, state=state)
        self.events.append(Event(time, cpu, write))

    def totals(self, start: int, end: int) -> dict[tuple[int, str], int]:
        """The time of each tid and use between two times."""
        sums: dict[tuple[int, str], int] = defaultdict(int)
        for each in self.intervals:
            sums[each.tid, each.use] += max(min(each.end, end) - max(each.start, start), 0)
        return sums

    def recording(self, bursts: int = 0, announced: bool = True) -> Recording:
        """Each burst drops a few events of one CPU; if `announced`, a LOST record follows it."""
        dropped: set[int] = set()
        for _ in range(bursts):
            cpu = self.rng.randrange(CPUS)
            own = [event.time for event in self.events if event.cpu == cpu][1:-1]
            first = self.rng.randrange(len(own))
            dropped.update(own[first:][: self.rng.randint(1, 4)])
        rec = Recording("sched:sched_switch", "sched:sched_waking", cpus=CPUS)
        lost = [0] * CPUS
        for event in self.events:
            if event.time in dropped:
                lost[event.cpu] += 1
                continue
            if lost[event.cpu] and announced:
                rec.lost(event.time, event.cpu, lost[event.cpu])
            lost[event.cpu] = 0
            event.write(rec)
        return rec
