"""The default tracker's frame loop: predict, detect and verify, search, decide, fit and learn."""

import math
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from lassotrack._native import Candidate, Look, Observer, Region, inner_box
from lassotrack.base.frames import Frame
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.base import Result, Tracker
from lassotrack.trackers.guided.confidence import ALIGNED, Belief, fit_evidence, frame_evidence
from lassotrack.trackers.guided.crossing import Crossing
from lassotrack.trackers.guided.fitted import Fitted, shipped
from lassotrack.trackers.guided.memory import Memory
from lassotrack.trackers.guided.models import Models
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.outline import Outline
from lassotrack.trackers.guided.presence import Decision, Presence, State
from lassotrack.trackers.guided.search import Search, centred, searched, turned
from lassotrack.trackers.guided.tuning import TUNING
from lassotrack.trackers.momentum import Momentum
from lassotrack.trackers.storage.tree import rebuild
from lassotrack.trackers.track import Track


@dataclass
class Policy:
    """The part of the state that is plain numbers."""

    #: What the filter follows. The box that is reported is fitted around it.
    pose: Pose
    #: Added to that to give the caller's box, where that is too small or thin to be followed.
    inset: Pose
    memory: Memory
    outline: Outline = field(default_factory=Outline)
    presence: Presence = field(default_factory=Presence)
    crossing: Crossing = field(default_factory=Crossing)
    belief: Belief = field(default_factory=Belief)
    #: From the last frame on which the box was fitted: the match of the target's pattern, whether
    #: its size changed quickly, and what the confidence takes from the edges.
    match: float = 1.0
    growing: bool = False
    fit: list[float] = field(default_factory=lambda: list(ALIGNED))
    #: Whether the template gave the last pose. It is then tried on every frame.
    aligned: bool = True


@dataclass
class GuidedState:
    models: Models
    policy: Policy


class GuidedTracker(Tracker[GuidedOptions, GuidedState]):
    method = "guided"
    Options = GuidedOptions
    REVISION = 5

    @cached_property
    def fitted(self) -> Fitted:
        return shipped()

    def _start(self, frame: Frame, given: Pose) -> GuidedState:
        least = max(TUNING.least_side, max(given.width, given.height) / TUNING.most_elongated)
        pose = given.stretched(max(least / given.width, 1), max(least / given.height, 1))
        network, random = self.fitted.box, self._random(0)
        models = Models.start(frame, pose, given, self.options, network, random, self.threads)
        return GuidedState(models, Policy(pose, given - pose, Memory(pose), Outline(pose)))

    def _advance(self, state: GuidedState, track: Track, frame: Frame) -> Result:
        models, policy, memory = state.models, state.policy, state.policy.memory
        observer = self._predict(state, track, frame)
        candidates = self._detect(state, observer, frame)
        decision = self._decide(policy, observer, candidates)
        if swapped := policy.crossing.advance(observer, decision.best, candidates):
            decision = Decision(State.HELD, swapped, jump=True)
            memory.settle(swapped.pose)
        recall = memory.observer(observer, models)
        recalled = self._reconsider(state, recall, frame, decision, candidates) if recall else None
        jump = _reported_jump(policy.presence, observer, decision, recalled or swapped)
        if not track.updates:  # there is no course yet to leave
            jump = 0.0
        if recall and recalled:
            observer, candidates, decision = recall, [], Decision(State.HELD, recalled, jump=True)
        if self.options.memory:
            memory.weigh(recall, decision)
        if recalled:
            memory.go_back(models, policy.presence)

        if decision.state is State.HELD:
            pose = decision.best.pose
            others = [other for other in candidates if pose.apart(other.pose)]
            self._hold(state, track, frame, observer, decision, others)
        else:
            others = candidates
            self._coast(state, track, observer, decision.best)
        policy.presence.enter(decision)
        if swapped:  # the course so far was the lookalike's
            models.identity.move(policy.pose)
            track.momentum = Momentum()
        sure = bool(swapped) or memory.is_sure(decision, others)
        self._remember(state, recall or observer, decision, others, sure)

        track.pose = policy.outline.enclosed(policy.pose + policy.inset)
        confidence = self._confidence(policy, decision, others)
        return Result.at(track.pose, confidence, visible=confidence >= 0.5, jump=jump)

    def _predict(self, state: GuidedState, track: Track, frame: Frame) -> Observer:
        policy, step = state.policy, track.momentum.expected()
        expected = policy.pose + Pose(step.x, step.y, angle=step.angle)
        return self._observer(state, frame, expected, track.first_pose, track.momentum.shake())

    def _observer(
        self, state: GuidedState, frame: Frame, expected: Pose, first: Pose, shake: float
    ) -> Observer:
        policy = state.policy
        threads = self.threads if expected.size > TUNING.worth_threads else 1
        lost_for, network = policy.presence.lost_for, self.fitted.identity
        return Observer(
            *frame, state.models, network, expected, policy.pose, first, lost_for, shake, threads
        )

    def _detect(self, state: GuidedState, observer: Observer, frame: Frame) -> list[Candidate]:
        """Look where the target is expected. If it is in doubt, search in several more windows;
        otherwise look in one now and then, to know its rivals."""
        candidates, policy = centred(observer, observer.near()), state.policy
        count = self.options.search_windows
        if self.options.rotation and count >= TUNING.turning_windows:
            candidates = turned(observer, candidates, policy.presence.lost_for)
        nearby = candidates[0]
        search = Search(observer, state.models.detector, frame, self.options.colour)
        if count and nearby.odds < TUNING.search_odds:
            turn = policy.presence.lost_for or self.updates % 4
            return searched(observer, search.for_target(turn, count, policy.pose), candidates)
        turn, waiting = _patrol(self.updates, count)
        if count and not policy.memory.doubted_for and not waiting % TUNING.rival_patrol:
            new = [] if waiting else search.for_new_rivals(turn + 1, nearby.pose)
            return searched(observer, new or search.for_known_rivals(turn), candidates)
        return candidates

    def _decide(
        self, policy: Policy, observer: Observer, candidates: list[Candidate]
    ) -> Decision[Candidate]:
        placed = [candidate for candidate in candidates if candidate.is_placed]
        return policy.presence.decide(placed, observer.expected)

    def _reconsider(
        self,
        state: GuidedState,
        recall: Observer,
        frame: Frame,
        decision: Decision[Candidate],
        candidates: list[Candidate],
    ) -> Candidate | None:
        search = Search(recall, state.models.earlier, frame, self.options.colour)
        return state.policy.memory.recall(search, self.options.search_windows, decision, candidates)

    def _hold(
        self,
        state: GuidedState,
        track: Track,
        frame: Frame,
        observer: Observer,
        decision: Decision[Candidate],
        others: list[Candidate],
    ) -> None:
        """Move to the target, fit its box, and learn it."""
        models, policy, (_, target, jump) = state.models, state.policy, decision
        trust = min(max(1 + (target.odds - TUNING.sure_odds) / 3, TUNING.least_trust), 1)
        turn, waiting = divmod(self.updates, self.options.fit_interval)
        turning = abs(track.momentum.mean.angle) > TUNING.turning
        changing = turning or policy.growing or target.response < TUNING.changed_response
        fitting = jump or changing or not waiting
        # Much of the fit can skip every second frame, unless the target changes quickly.
        fully = fitting and (jump or changing or not self.updates % 2)
        exact = None
        if fully or policy.aligned:
            exact = self._aligned(state, frame, target.pose, observer.expected)
        policy.aligned = exact is not None
        lead = self._lead(state, decision) if exact is None else exact - target.pose

        shapes = models.shape_turns(self.options, fully, fitting and (turning or turn % 2 == 1))
        due = target.odds > TUNING.learn_odds and not self.updates % TUNING.verifier_interval
        seed = (self.seed * 0x9E3779B97F4A7C15 + self.updates * 0xD1B54A32D192ED03) % 2**64
        verifier = models.verifier if due else None
        change, matches = target.teach(
            others, verifier, seed, models.detector, trust, lead, policy.aligned, shapes
        )
        policy.match = matches[-1] if fully else policy.match
        policy.growing = abs(change.log_size) > TUNING.growing
        if not policy.aligned:
            angle, deformation = target.pose.angle + change.angle, models.identity.deformation
            change -= Pose(angle=_uprighting(angle, deformation))
        pose, before = _confined(target.pose + change, track), policy.pose
        models.identity.hold(observer, target, pose, policy.match, jump)

        motion = observer.motion
        if jump:
            motion = models.camera.measure(target.region, inner_box(pose), inner_box(before))
        models.camera.advance(motion)
        policy.pose = pose
        if policy.aligned:
            policy.outline.settle(pose)
            policy.fit = list(ALIGNED)
        elif fully or (fitting and policy.outline.steadiness() < 1):
            self._fit(state, track, target.region, trust)

        lost_for = policy.presence.lost_for
        if jump or lost_for:
            models.gallery.retract()
        if jump and lost_for <= TUNING.short_loss:
            track.momentum.leap(
                (pose - observer.last_seen if lost_for else pose - before) * (1 / (lost_for + 1))
            )
        elif jump or lost_for:
            track.momentum.fade()
        else:
            track.momentum.record(pose - before)

    def _aligned(
        self, state: GuidedState, frame: Frame, found: Pose, expected: Pose
    ) -> Pose | None:
        """The filter is coarse along a thin target, whose course is then the better guess."""
        template, policy = state.models.template, state.policy
        pose = template.align(*frame, found + policy.outline.gap(found))
        if pose is None and policy.aligned and not found.apart(expected):
            return template.align(*frame, expected, search=True)
        return pose

    def _lead(self, state: GuidedState, decision: Decision[Candidate]) -> Pose:
        """How far from where they found the target the filters learn it."""
        pose, share = decision.best.pose, TUNING.position_lead
        gap = Pose() if decision.jump else state.policy.outline.lead(pose)
        doubt = 1 if abs(pose.angle) < TUNING.lean else state.models.identity.deformation
        turn = -TUNING.angle_lead * doubt * math.sin(pose.angle)
        return Pose(share * gap.x, share * gap.y, TUNING.size_lead * gap.log_size, angle=turn)

    def _fit(self, state: GuidedState, track: Track, region: Region, trust: float) -> None:
        models, policy, outline = state.models, state.policy, state.policy.outline
        if not models.boxes:  # it was saved by a release that had no box network
            if trust == 1:
                models.learn_box(self.fitted.box, region, outline.enclosed(policy.pose).box)
            return
        network = partial(models.fit_box, self.fitted.box, region)
        policy.fit = fit_evidence(outline.fit(network, policy.pose, policy.match, self.options))
        policy.pose = _confined(outline.follow(policy.pose, trust * TUNING.shape_feedback), track)

    def _coast(self, state: GuidedState, track: Track, observer: Observer, best: Candidate) -> None:
        """Guess where the lost target is, and learn nothing of it."""
        guess = best.pose if best.odds > TUNING.guess_odds else observer.reckoned
        state.policy.pose = _confined(state.policy.pose.at(guess.x, guess.y), track)
        state.models.identity.lose(observer)
        state.models.camera.advance(observer.motion)
        track.momentum.fade()

    def _remember(
        self,
        state: GuidedState,
        observer: Observer,
        decision: Decision[Candidate],
        others: list[Candidate],
        sure: bool,
    ) -> None:
        """Only a frame that is `sure` says what the target is, and so what is not."""
        models, policy = state.models, state.policy
        models.identity.see_others(others, beside_target=sure)
        doubted_for = policy.memory.doubted_for if self.options.memory else policy.presence.lost_for
        late = not sure and doubted_for >= TUNING.passing_frames
        models.gallery.learn(decision.best, [] if late else others, sure)
        if sure and self.options.memory:
            policy.memory.renew(models, policy.pose, decision)
        elif self.options.memory:
            policy.memory.doubt(models, observer, decision.state is State.HELD)

    def _confidence(
        self, policy: Policy, decision: Decision[Candidate], others: list[Candidate]
    ) -> float:
        evidence = frame_evidence(decision, others, policy.fit, policy.memory, policy.crossing)
        confidence, best = self._believe(policy, evidence), decision.best
        if decision.state is State.LOST:
            return min(confidence, TUNING.lost_confidence)
        plain = best.odds > TUNING.renew_odds and best.first_look > TUNING.plain_look
        return max(confidence, TUNING.plain_confidence) if plain else confidence

    def _believe(self, policy: Policy, evidence: list[float]) -> float:
        return policy.belief.advance(self.fitted.confidence, evidence)

    def _correct(self, state: GuidedState, frame: Frame, given: Pose, far: bool) -> None:
        """The filter goes to its peak in the box. A box that it does not recognise is learned
        quickly, but the earlier detector stays, so one on a hidden target does no lasting harm."""
        models, policy = state.models, state.policy
        shown = policy.outline.enclosed(policy.pose + policy.inset)
        pose = policy.pose + Pose(
            given.x - shown.x, given.y - shown.y, given.log_size - shown.log_size
        )
        observer = self._observer(state, frame, pose, pose, 0)
        # The box may be larger because the target is, or because it is drawn more loosely.
        looks = [observer.look(at, Look.CENTRE)[0] for at in (pose, policy.pose.at(pose.x, pose.y))]
        seen = max(looks, key=lambda look: look.response)
        mistaken = observer.look(policy.pose, Look.CENTRE) if pose.apart(policy.pose) else []

        if far and seen.recalled_response > seen.response + TUNING.recalled_lead:
            models.detector = models.earlier.copy()
        rate = TUNING.far_correction_rate if far else TUNING.near_correction_rate
        if max(seen.response, seen.recalled_response) > TUNING.recognised:
            pose, rate = seen.pose, self.options.filter_rate
        models.detector.insist(seen.region, pose, rate)
        models.identity.see_others(mistaken, beside_target=True)
        for other in mistaken:
            models.gallery.disown(other)
        models.place(seen.region, pose, far)
        models.template.learn(*frame, pose, given)
        policy.outline.place(pose, policy.inset, given.box)
        models.learn_box(self.fitted.box, seen.region, policy.outline.enclosed(pose).box)
        policy.pose, policy.presence, policy.belief = pose, Presence(), Belief()
        policy.crossing = Crossing()
        policy.memory.settle(pose)

    def _resume(self, state: GuidedState, track: Track) -> None:
        models, policy, wanted = state.models, state.policy, track.pose
        shown = policy.outline.enclosed(policy.pose + policy.inset)
        turned = policy.pose + Pose(
            log_size=wanted.log_size - shown.log_size, angle=wanted.angle - shown.angle
        )
        shown = policy.outline.enclosed(turned + policy.inset)
        policy.pose = policy.memory.pose = turned + Pose(wanted.x - shown.x, wanted.y - shown.y)
        policy.presence, policy.crossing = Presence(track.lost_for), Crossing()
        models.identity.move(policy.pose)
        models.earlier_identity = models.identity.copy()
        models.camera.forget()

    def _restore(self, track: Track, tree: Any) -> GuidedState:
        policy: Policy = rebuild(Policy, tree["policy"])
        for pose in (
            policy.pose,
            policy.pose + policy.inset,
            policy.memory.pose,
            policy.outline.placed,
        ):
            _ = pose.box  # refuses one that is implausible
        if len(policy.fit) != len(Policy(policy.pose, policy.inset, policy.memory).fit):
            raise ValueError(f"a fit cannot have {len(policy.fit)} values")
        if "outline" not in tree["policy"]:
            policy.outline.place(policy.pose, policy.inset, track.pose.box)
        _ = policy.outline.enclosed(policy.pose + policy.inset).box
        return GuidedState(Models.restore(tree["models"], self.options), policy)


def _patrol(updates: int, windows: int) -> tuple[int, int]:
    """The number of the latest look for new rivals, and the frames since it."""
    early = TUNING.early_patrols * (windows - 1)
    if updates < 2 * early:
        return divmod(updates, 2)
    turn, waiting = divmod(updates, TUNING.patrol)
    return turn + early, waiting


def _uprighting(angle: float, deformation: float) -> float:
    """By how much the angle of a target that is not rigid is turned back in one frame."""
    if abs(angle) > TUNING.lean:
        return deformation * TUNING.upright * math.sin(angle)
    return math.copysign(min(abs(angle), deformation * TUNING.angle_friction), angle)


def _confined(pose: Pose, track: Track) -> Pose:
    return track.confined(pose, outside=max(pose.width, pose.height) / 2)


def _reported_jump(
    presence: Presence,
    observer: Observer,
    decision: Decision[Candidate],
    instead: Candidate | None,
) -> float:
    """By how many pixels the box leaves its track in this frame, or 0 if that is only a step.
    `instead` is another thing that takes the track over."""
    if not instead and decision.state is State.LOST:
        return 0.0
    held = presence.state is State.HELD
    origin = observer.expected if held else observer.last_seen
    leap = origin.distance((instead or decision.best).pose)
    least = TUNING.reported_jump if held and not instead else TUNING.jump
    return leap * origin.size if leap > least else 0.0
