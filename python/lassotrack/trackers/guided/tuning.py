"""Every tuned constant of the default tracker that is not an option, with its unit and reason.

A size is √(wh) of the target, a rate is the share of a running mean that one frame replaces, and
odds are log odds from the identity network. A response or likeness is a share of what is usual for
the target. `bench/accuracy.py --tune NAME=VALUE` tries another value. The networks were fitted with
these values, so a large change needs `bench/fit.py` again.
"""

from dataclasses import dataclass

from lassotrack.geometry.poses import Pose


@dataclass(frozen=True)
class ShapeAxis:
    step: Pose  # between patches
    patches: int
    sigma: float  # steps: the label's width
    centring: float  # the share of the patches' mean that is removed; the rest resists change
    gain: float  # makes up for the peak's pull towards the middle
    caution: float  # the power of the discount for a poor match
    far_steps: float  # a reading of more steps than this is checked by a second look


@dataclass
class Tuning:
    # The window.
    least_side: float = 8  # px; a smaller box is followed with some of its surroundings
    most_elongated: float = 25  # width over height, or the reverse; likewise for a mere line
    least_margin: float = 1.6  # box sides that the window spans, so that a long box can move
    worth_threads: float = 150  # px of size; only reading a larger target is worth sharing

    # The detector.
    first_penalty: float = 7  # of the first ADMM step, which is a ridge regression
    second_penalty: float = 200  # of the second, which holds the filter to the box
    solve_interval: int = 3  # frames; the mean changes too little in one to be worth solving
    colour_weight: float = 1.0  # of the colours' probability, beside the response
    centre_prior: float = 0.085  # per size²; of equal peaks, the nearer wins
    peak_spacing: float = 2  # cells; nearer peaks are one
    least_merit: float = 0.35  # of the best peak's; weaker ones are not worth verifying
    off_centre: float = 0.27  # sizes; further out the taper bends a peak, so the window is moved
    usual_rate: float = 0.05  # of the usual response and likeness
    first_response: float = 0.75  # no later frame matches as well as the only one learned
    first_likeness: float = 0.95  # likewise
    # A young model cannot tell the target from the background in its box.
    ageing: float = 0.025  # the share by which youth falls, from 1, each frame
    young_fading: float = 0.65  # per radius²; so it trusts the box's middle more than its edge
    young_rate: float = 1.7  # times the usual rate; and it learns this much faster

    # The shape filters. A match is 1 for the very pattern that was learned.
    shape_axes: tuple[ShapeAxis, ...] = (
        ShapeAxis(
            Pose(log_size=0.04), 11, sigma=0.85, centring=0.7, gain=1, caution=1, far_steps=1.2
        ),
        ShapeAxis(Pose(angle=0.12), 7, sigma=0.7, centring=0.9, gain=1.4, caution=2, far_steps=0.8),
    )
    shape_patch: int = 28  # samples across a size
    shape_penalty: float = 0.3  # of their ridge regression
    good_match: float = 0.55  # a poorer reading is discounted, being mostly noise
    rigid_match: float = 0.8  # gives a deformation of 0
    deforming_match: float = 0.28  # gives a deformation of 1
    turning: float = 0.03  # radians a frame; faster than this, the angle is read on every frame
    growing: float = 0.03  # of log size a frame; faster than this, no frame is skipped in fitting
    changed_response: float = 0.6  # nor is one on which the filter responds less than this
    upright: float = 0.03  # rate; a deforming target's angle means little, and would wander
    angle_friction: float = 0.04  # radians a frame by which such a target's lean falls, at most
    lean: float = 0.4  # radians; a larger angle is a real turn, and has no friction

    # The verifier.
    kept_samples: int = 24  # of each class
    permanent_samples: int = 6  # of the target's, from the first frame, so it is never forgotten
    first_steps: int = 120  # of gradient descent, on the first frame
    verifier_interval: int = 2  # frames between lessons; neighbouring frames teach the same
    jitter: float = 0.04  # sides: the spread of the first frame's samples of the target
    nearest_background: float = 0.5  # sides; a nearer sample would be mostly the target
    farthest_background: float = 1.6  # sides; the window ends soon after

    # The outline. An edge moves in shares of the box's side.
    aligned_spread: float = 1.5  # samples of the template; a less certain alignment is not used
    carry: float = 0.4  # of the last offsets, from which the network starts; with more it runs away
    longest_step: float = 0.4  # of an edge; the network's view ends soon after
    spread: float = 0.18  # the error that it expects of an edge, at which that counts half
    edge_rate: float = 0.7  # of the offsets
    # A steady target, which keeps its pattern, is placed better by the filter.
    match_rate: float = 0.1  # of the mean match
    steady_match: float = 0.69  # the mean match from which a target starts to count as steady,
    steady_width: float = 0.08  # and by how much more it fully does
    steady_edge_rate: float = 0.3  # of its offsets,
    steady_step: float = 0.025  # of which this much is not shown
    # The filter follows the box.
    position_slack: float = 0.2  # sides; a smaller gap between the two is left,
    size_slack: float = 0.12  # and likewise of log size
    aspect_slack: float = 0.2  # and of log aspect
    slack_share: float = 0.25  # of a gap in size that counts even so, since that filter drifts
    aspect_return: float = 0.1  # the pull of the user's aspect, beside that of the box's
    shape_feedback: float = 0.15  # rate at which the pose takes up the rest
    position_lead: float = 0.5  # the share of the way to the box at which the detector learns,
    size_lead: float = 0.3  # and the filter of the size
    angle_lead: float = 0.08  # the share of a lean that its filter unlearns, or it would wander

    # The course and the rivals.
    velocity_rate: float = 0.2  # slow, so that a crossing does not bend the course
    coasting: float = 0.985  # the share of its velocity that an unseen thing keeps each frame
    habit_rate: float = 0.15  # of the usual appearance, from which a sudden fall stands out
    features_lag: int = 8  # frames, at least; the latest local features may be an occluder's
    least_resemblance: float = 0.25  # less, and a thing could never be taken for the target
    followed_resemblance: float = 0.6  # more, and a rival outside the window is looked up again
    rival_reach: float = 0.5  # sizes within which a thing is that rival
    rival_drift: float = 0.02  # sizes by which that grows for each frame unseen
    rival_match: float = 0.15  # the closeness, from 0 to 1, at which a sighting continues a rival
    rival_memory: int = 120  # frames unseen, after which its place says nothing
    crowding_decay: float = 0.01  # rate at which lookalikes are forgotten
    clutter_lag: int = 10  # frames, at least, before a thing that was passed over counts as clutter
    clutter_decay: float = (
        0.03  # the share of the clutter's strength that is forgotten in that time
    )

    # The gallery.
    kernel_width: float = 0.4  # of half the squared distance between two signatures
    gallery_penalty: float = 0.04  # of its ridge regression
    gallery_lag: int = 8  # frames before a sample counts
    passing_frames: int = 30  # of a doubt; later, what is passed over is too often the target
    least_error: float = 0.1  # of its score; with less, a sample would teach nothing

    # The decisions.
    keep_odds: float = -0.6  # low, since most doubt is the target changing
    regain_odds: float = 0.2  # to jump, or to end a loss, it must be likelier than not
    switch_odds: float = 0.5  # the start of the nearest candidate, since a wrong switch is learned
    unmistakable_odds: float = 2  # at least, for the very pattern of the target, however far off
    collapse_odds: float = 3.5  # at most, taken from a rigid target that has suddenly lost its form
    guess_odds: float = -3  # a likelier candidate is a better guess than the course
    clutter_frames: int = 40  # of a loss, whose best odds show what the scene has to offer
    newcomer_lead: float = 1  # odds by which a candidate must beat those, to be taken regardless,
    newcomer_odds: float = -2.4  # and the least that it must have
    jump: float = 0.7  # sizes from the expected place
    short_loss: int = 3  # frames; a jump within so few shows how fast the target now moves
    reported_jump: float = 1.2  # sizes; a smaller jump of a held target is a quick step
    sure_odds: float = 2.2  # from here the models learn at their full rates
    least_trust: float = 0.3  # the share of those rates that is left at 2.1 odds less
    learn_odds: float = 0  # the dictionaries remember long, so they learn only what is likely
    plain_look: float = (
        0.85  # correlation with the first frame, from which a likely track is visible
    )
    plain_confidence: float = 0.62  # at least, then; among twins it may still not be sure
    lost_confidence: float = 0.49  # at most, so that a lost target is not visible

    # The search.
    search_odds: float = -0.5  # under this the whole frame is searched
    weak_response: float = 0.8  # under this the target may have turned,
    turned_likeness: float = 0.7  # if its colours are still as alike as this
    turning_windows: int = 3  # of the search, at least; a cheaper tracker spends none on this
    turns: int = 7  # angles tried on each side, up to a half turn
    turned_response: float = 0.75  # the least with which one of those is taken,
    turned_lead: float = 0.15  # and by how much it must be better
    patrol: int = 13  # frames between looks for new rivals; each costs a third of a frame
    rival_patrol: int = 5  # and between looks at a close one, whose course would soon be lost
    early_patrols: int = 5  # for each search window but one; these come on every second frame
    neighbourhood: float = 9  # sizes around the target that colour is searched in finely
    blobs: int = 5  # places of the target's colours that take turns
    near_tiles: int = 21  # of the sweep, which reach about four sizes from the last sighting
    sweep_overlap: float = 1.3  # sides that neighbouring windows share, so that one holds it whole
    sweep_sizes: tuple[float, ...] = (1, 1.4, 1 / 1.4)  # of the target, in successive sweeps

    # The earlier models.
    renew_odds: float = 1.5  # with less, the track is in doubt
    doubted_response: float = 0.6  # and so it is, if the earlier detector responds less than this
    agreed_response: float = 0.75  # if it responds more, the present one may replace it
    long_loss: int = 3  # frames; after more, a lookalike is as likely to be found as the target
    returned_response: float = 0.92  # so the doubt then lasts until the earlier detector gives this
    youngest: int = 26  # frames; a younger copy would have learned the same occluder
    oldest: int = 70  # frames of disagreement, after which the target is taken to have changed
    doubted_patrol: int = 2  # frames between their looks while the track is in doubt
    recall_look: float = 0.35  # a response of theirs that is worth a closer look
    recalled_lead: float = 0.1  # of response, by which they must like it more than what is followed
    recall_response: float = 0.4  # the least with which they may take over,
    recall_odds: float = -0.7  # the least odds,
    recall_lead: float = 0.8  # and the odds by which they must beat what is followed
    ousting_response: float = 0.58  # with less, what is followed is more often right than they are
    ousting_reach: float = 1.5  # sizes; further off, a lookalike is likelier than the target,
    foreign_response: float = 0.45  # unless their response to what is followed is under this
    # After a long loss, what is followed has no better claim than anything else.
    returned_windows: int = 2  # so they go on searching, in this many windows a frame at most,
    returned_odds: float = -2  # and need only these odds, beside that lead over its mean
    remembered_odds: int = 100  # frames, over which that mean is taken at most

    # A crossing with a lookalike. Few real things are alike enough to be swapped by mistake.
    alike_response: float = 0.37  # the least of one, as the window's taper weakens it,
    alike_likeness: float = 0.5  # and the least likeness
    offset_rate: float = 0.3  # of the change of its offset from the target
    overlapping: float = 0.5  # sizes; nearer, the two peaks bend each other
    parted: float = 0.7  # sizes; and from here each can be judged alone
    shortest_crossing: int = 4  # frames; in fewer, the course has had no time to bend
    longest_crossing: int = 70  # frames; by then the offset's change says little
    least_progress: float = 0.45  # the share of the way apart that they should have come by then
    swapped_agreement: float = -0.7  # the cosine, at most, between that way and the one seen
    twin_response: float = 0.75  # the least with which the other is taken for the target,
    twin_likeness: float = 0.85  # and the least likeness

    # Corrections.
    recognised: float = 0.5  # a response at which the box is learned as any frame is
    near_correction_rate: float = 0.1  # otherwise; the target is probably partly hidden
    far_correction_rate: float = 0.5  # and where the box was on something else altogether


TUNING = Tuning()
