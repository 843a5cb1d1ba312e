//! One coupling or hook during one tick: its measurements, and the rows that its parts come to.

use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_SIZE};
use tautline_base::math::unsaturated::{LeanMatrix, LeanRotation, LeanVector, rotation_matrix};

use super::clasp::Clasp;
use super::drive::Drive;
use super::limit::{self, Cone, Cones};
use super::lock::Lock;
use super::part::{Demand, Line, Lines};
use super::side::Side;
use super::special::Special;
use crate::model::body::{ALIGNED, unlocked};
use crate::model::joint::{Coupling, CouplingCache, CouplingId, Reading};
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::direct::Row;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::state::rigging::Grip;
use crate::tolerances::{
    ARC_MISFIT, EASING_RATE, ITERATED_LEVER, ITERATED_PLAY, JOINT_ARC_MISFIT, JOINT_PLAY, JOINT_SOFTNESS,
    LEAST_ITERATED_GYRATION, RECOVERY, RECOVERY_SPEED, STOP_HARDNESS, TWIST_CONE,
};
use crate::{Fx, JointKind, JointProps, Motor, Pose, Vec3, Wide, fx};

/// An angle that has changed by more than this between two ticks has been set by a command.
const JUMP: Fx = fx!(0.01);

pub(in crate::solve) struct Bearing {
    /// `None` for a hook, whose rows all come from its clasp.
    pub(super) id: Option<CouplingId>,
    pub(super) clasp: Option<Clasp>,
    pub(super) special: Option<Special>,
    pub(super) kind: JointKind,
    pub(super) sides: [Side; 2],
    pub(super) limits: Option<[Fx; 2]>,
    cone: Option<Cone>,
    drive: Option<Drive>,
    /// Whether it has a motor that seeks a place or can stall at a limit, and so may strain it with any load.
    is_servo: bool,
    pub(super) priority: i32,
    /// Its compliance, as a power of two of its rig's inverse mass.
    pub(super) softness: i32,
    /// Turns that into a compliance to turning, in 1/m².
    pub(super) inverse_area: Wide,
    /// How far its bodies' mass lay from it as the tick began.
    pub(super) reach: Fx,
    /// Whether its rig's errors are being eased out, so that the rows leave them alone.
    pub(super) is_easing: bool,
    pub is_first_pass: bool,
    /// Whether it is solved with the contacts, and not in a rig.
    pub is_iterated: bool,
    pub(super) point: Lock,
    pub(super) alignment: Lock,
    /// Frame A in frame B. Only a slider and a distance joint have the position.
    pub(super) relative: Pose,
    /// The direction of the travel.
    pub(super) axis: Vec3,
    /// The travel when the tick began.
    first_travel: Fx,
    pub(super) reading: Reading,
    pub cache: CouplingCache,
    /// Whether easing has moved it during this tick, and is not done.
    pub(super) is_unsettled: bool,
}

impl Bearing {
    pub(super) fn new(
        (id, coupling, props): (CouplingId, &Coupling, Option<&JointProps>),
        sides: [Side; 2],
        cones: &mut Cones,
        nodes: &[Node],
        clock: &Clock,
    ) -> Self {
        let (kind, last_travel) = (coupling.kind, coupling.reading.travel);
        let twist_cone =
            |props: &JointProps| props.limits.filter(|_| kind == JointKind::Ball).map(|_| TWIST_CONE);
        let mut bearing = Self {
            id: Some(id),
            limits: props.and_then(|props| props.limits),
            cone: props
                .and_then(|props| props.cone.or(twist_cone(props)))
                .map(|half_angle| cones.get(half_angle)),
            drive: props.and_then(|props| Drive::new(props, clock)),
            is_servo: props.is_some_and(|props| {
                props
                    .motor
                    .is_some_and(|motor| props.limits.is_some() || !matches!(motor, Motor::Velocity { .. }))
            }),
            priority: props.map_or(0, |props| props.priority),
            first_travel: last_travel,
            reading: Reading { travel: last_travel, ..Reading::default() },
            ..Self::plain(kind, sides, coupling.cache)
        };
        let is_special = |props: &&JointProps| match kind {
            JointKind::Ball => props.motor.is_some(),
            _ => matches!(kind, JointKind::Distance | JointKind::Wheel),
        };
        if let Some(props) = props.filter(is_special) {
            bearing.specialise(coupling, props, nodes, clock);
        }
        bearing.measure(nodes, clock);
        bearing.recall_spins();
        if bearing.needs_travel() {
            let travel = kind.travel(&bearing.relative, last_travel);
            let has_jumped = (travel - last_travel).abs() > JUMP;
            bearing.reading.travel = if has_jumped { kind.seated(travel, bearing.limits) } else { travel };
            bearing.first_travel = bearing.reading.travel;
        }
        if let Some(drive) = bearing.drive.as_mut().filter(|drive| drive.has_target()) {
            let axis = (!kind.slides()).then_some(bearing.axis);
            drive.inverse_inertia = bearing.sides.iter().map(|side| side.inverse_inertia(nodes, axis)).sum();
        }
        bearing
    }

    pub(super) fn of_grip(grip: &Grip, sides: [Side; 2], nodes: &[Node], clock: &Clock) -> Self {
        let mut bearing = Self::plain(JointKind::Fixed, sides, grip.cache());
        bearing.sides.iter_mut().for_each(|side| side.measure(nodes, clock.h, false));
        bearing.clasp = Some(Clasp::new(grip, &bearing.sides, nodes, clock));
        bearing.measure(nodes, clock);
        bearing.recall_spins();
        bearing
    }

    fn plain(kind: JointKind, sides: [Side; 2], cache: CouplingCache) -> Self {
        Self {
            id: None,
            clasp: None,
            special: None,
            kind,
            sides,
            limits: None,
            cone: None,
            drive: None,
            is_servo: false,
            priority: 0,
            softness: JOINT_SOFTNESS,
            inverse_area: Wide::ONE,
            reach: Fx::ZERO,
            is_easing: false,
            is_first_pass: true,
            is_iterated: false,
            point: Lock::default(),
            alignment: Lock::default(),
            relative: Pose::IDENTITY,
            axis: Vec3::Z,
            first_travel: Fx::ZERO,
            reading: Reading::default(),
            cache,
            is_unsettled: false,
        }
    }

    #[inline]
    pub fn nodes(&self) -> [NodeIndex; 2] {
        [self.sides[0].node, self.sides[1].node]
    }

    /// None, if it can move neither body.
    pub fn row_count(&self, nodes: &[Node]) -> u32 {
        let stops = 2 * usize::from(self.limits.is_some()) + usize::from(self.cone.is_some());
        let count = self.point.count
            + self.alignment.count
            + stops
            + self.drive_rows()
            + self.special.as_ref().map_or(0, Special::row_count);
        let count = self.clasp.as_ref().map_or(count, Clasp::row_count);
        if self.nodes().iter().any(|&node| nodes[node].is_movable()) { count as u32 } else { 0 }
    }

    /// Whether it is of a kind that iterations hold: no slider, in place, no servo, and between two bodies that are free or
    /// share a plane, and whose mass does not lie far from it.
    pub fn may_iterate(&self, nodes: &[Node]) -> bool {
        let is_free = |side: &Side| {
            let node = &nodes[side.node];
            node.rotor.as_ref().is_some_and(|rotor| {
                let least = rotor.gyration.x.min(rotor.gyration.y).min(rotor.gyration.z);
                ([node.locks, rotor.locks] == [[false; 3]; 2] || self.is_planar(nodes))
                    && least >= LEAST_ITERATED_GYRATION
                    && side.lever.max_norm() <= least * ITERATED_LEVER
            })
        };
        self.clasp.is_none()
            && self.special.is_none()
            && !self.is_servo
            && self.kind != JointKind::Slider
            && self.sides.iter().all(is_free)
            && self.is_near_enough()
    }

    /// Whether both bodies are locked to one plane and its frames are square to that, so that each row either lies in the plane or does nothing.
    fn is_planar(&self, nodes: &[Node]) -> bool {
        let locks = nodes[self.sides[0].node].locks;
        let is_flat = |side: &Side| {
            let node = &nodes[side.node];
            node.locks == locks
                && node.rotor.as_ref().is_some_and(|rotor| rotor.locks == locks.map(|lock| !lock))
        };
        let is_normal = |axis: Vec3| (axis - unlocked(axis, locks)).max_norm() >= ALIGNED;
        locks.into_iter().filter(|&lock| lock).count() == 1
            && self.sides.iter().all(is_flat)
            && rotation_matrix(self.sides[1].pose.rotation).columns.into_iter().any(is_normal)
    }

    fn is_near_enough(&self) -> bool {
        let [lower, upper] = self.gaps();
        let past = -lower.min(upper).min(self.cone.map_or(Fx::MAX, |cone| cone.gap));
        // An error that iterating has let in is its own to take out. Any other is eased out first.
        let [shift, turn] = if self.cache.loads.is_some() { ITERATED_PLAY } else { [JOINT_PLAY; 2] };
        self.point.error.max_norm() <= shift && self.alignment.error.max_norm() <= turn && past <= turn
    }

    /// Expects its bodies to turn at their present spins.
    pub fn take_spins(&mut self, nodes: &[Node]) {
        for side in &mut self.sides {
            side.turning.spin = nodes[side.node].velocity.angular.at_most(MAX_ANGULAR_SPEED);
        }
    }

    /// For one that [may iterate](Self::may_iterate): its levers, and the first pivot's offset from the second.
    #[inline]
    pub fn pivots(&self) -> ([Vec3; 2], Vec3) {
        ([self.sides[0].lever, self.sides[1].lever], self.point.error)
    }

    /// The velocity of the first pivot against the second at which their arcs keep them together.
    #[inline]
    pub fn arc_allowance(&self, clock: &Clock) -> Vec3 {
        self.sides[1].rough_bend(clock.h) - self.sides[0].rough_bend(clock.h)
    }

    /// The rest of such a joint's [parts](Self::parts), which all turn.
    #[inline(always)]
    pub fn turning_parts(
        &self,
        clock: &Clock,
        closing: impl Fn(Vec3) -> Vec3,
        mut emit: impl FnMut(Line, Demand),
    ) {
        self.later_parts(&Lines::of_turns(&self.sides, clock.h), clock, closing, &mut emit);
    }

    /// Adds a substep's force, torque and friction to the readings, each as its share of the tick's mean.
    pub fn add_loads(&mut self, [force, torque, friction]: [Vec3; 3]) {
        self.reading.force += force;
        self.reading.torque += torque;
        self.reading.effort += friction.dot(self.axis);
    }

    fn drive_rows(&self) -> usize {
        if matches!(self.special, Some(Special::Muscle(_))) {
            return 3;
        }
        self.drive.map_or(0, |_| if self.kind == JointKind::Ball { 3 } else { 1 })
    }

    pub(super) fn measure_reach(&mut self, nodes: &[Node]) {
        self.reach = self.sides[0].reach(nodes).max(self.sides[1].reach(nodes));
    }

    fn needs_travel(&self) -> bool {
        self.limits.is_some() || self.drive.is_some_and(|drive| drive.has_target())
    }

    fn gaps(&self) -> [Fx; 2] {
        limit::gaps(self.limits, self.reading.travel)
    }

    /// Measures it after its bodies have moved through a substep. An arctangent is slow, so an angle
    /// that no row needs is only estimated until the tick's last substep.
    pub(super) fn follow(&mut self, nodes: &[Node], clock: &Clock, is_last: bool) {
        let earlier = [self.sides[0].last_spin, self.sides[1].last_spin];
        self.measure(nodes, clock);
        self.cache.spins = match self.is_iterated {
            true => [None; 2],
            false => [0, 1].map(|side| self.sides[side].expected_spin(earlier[side], nodes)),
        };
        self.recall_spins();
        self.reading.travel += self.reading.rate * clock.h;
        if is_last || self.needs_travel() {
            self.reading.travel = self.kind.travel(&self.relative, self.reading.travel);
        }
    }

    fn recall_spins(&mut self) {
        for (side, spin) in self.sides.iter_mut().zip(self.cache.spins).filter(|(side, _)| side.node != WORLD)
        {
            side.turning.spin = spin.map_or(side.turning.spin, |spin| spin.each_at_most(MAX_ANGULAR_SPEED));
        }
    }

    fn measure(&mut self, nodes: &[Node], clock: &Clock) {
        self.is_first_pass = true;
        self.sides.iter_mut().for_each(|side| side.measure(nodes, clock.h, self.is_iterated));
        if let Some(clasp) = &mut self.clasp {
            if clasp.measure(&self.sides, nodes) {
                self.cache.leans = Default::default();
            }
            return;
        }
        if self.special.is_some() && self.measure_special(nodes) {
            return;
        }
        let [a, b] = &mut self.sides;
        let (gap, axes) = (a.pose.position - b.pose.position, rotation_matrix(b.pose.rotation));
        let offset = if self.kind == JointKind::Slider { axes.lean_transpose_mul(gap) } else { Vec3::ZERO };
        self.relative = Pose::new(offset, b.pose.rotation.inverse().lean_mul(a.pose.rotation));
        self.point = Lock::point(self.kind, gap, axes, &self.relative);
        self.alignment = Lock::alignment(self.kind, axes, self.relative.rotation);
        self.axis = axes.columns[2];
        if self.kind == JointKind::Slider && b.node != WORLD {
            b.lever += gap.shortened_into(MAX_SIZE.times(4));
        }
        if self.kind == JointKind::Ball {
            let pair = [rotation_matrix(a.pose.rotation).columns[2], self.axis];
            self.cone.iter_mut().for_each(|cone| cone.measure(pair));
            // The rate of a twist is ω·(a + b)/(1 + a·b), which has no bound where the axes are opposed.
            let agreement = (Fx::ONE + pair[0].lean_dot(pair[1])).max(fx!(0.005));
            self.axis = (pair[0] + pair[1]).lean_mul(agreement.positive_recip());
        }
        let [a, b] = &self.sides;
        let motion = |side: &Side| match self.kind {
            JointKind::Slider => nodes[side.node].velocity.at(side.lever),
            JointKind::Ball | JointKind::Hinge => side.turning.spin,
            _ => Vec3::ZERO,
        };
        self.reading.rate = (motion(a) - motion(b)).dot(self.axis);
    }

    /// Its worst error, in metres or radians.
    pub(super) fn error(&self) -> Fx {
        if let Some(clasp) = &self.clasp {
            return clasp.error();
        }
        let [lower, upper] = self.gaps();
        let gap = lower.min(upper).min(self.cone.map_or(Fx::MAX, |cone| cone.gap));
        let error = self.point.error.max_norm().max(self.alignment.error.max_norm()).max(-gap);
        self.special.as_ref().map_or(error, |special| error.max(special.error()))
    }

    pub(super) fn is_out_of_place(&self) -> bool {
        self.error() > JOINT_PLAY
    }

    /// Gives each row's line and demand. `closing` turns an error into the velocity that undoes it.
    #[inline(always)]
    pub fn parts(&self, clock: &Clock, closing: impl Fn(Vec3) -> Vec3, emit: &mut impl FnMut(Line, Demand)) {
        if let Some(special) = &self.special {
            return self.special_parts(special, clock, &closing, emit);
        }
        let glide = if self.kind == JointKind::Slider { self.axis * self.reading.rate } else { Vec3::ZERO };
        let lines = Lines::new(&self.sides, glide, clock.h);
        if let Some(clasp) = &self.clasp {
            return clasp.parts(&lines, clock, closing, emit);
        }
        self.point.parts(&lines, Lines::sliding, closing(self.point.error), emit);
        self.later_parts(&lines, clock, closing, emit);
    }

    /// Those that follow the point's.
    #[inline(always)]
    pub(super) fn later_parts(
        &self,
        lines: &Lines,
        clock: &Clock,
        closing: impl Fn(Vec3) -> Vec3,
        emit: &mut impl FnMut(Line, Demand),
    ) {
        let (slides, rate) = (self.kind.slides(), self.reading.rate);
        if self.alignment.count > 0 {
            self.alignment.parts(lines, Lines::turning, closing(self.alignment.error), emit);
        }
        let travel = || if slides { lines.sliding(self.axis) } else { lines.turning(self.axis) };
        if self.limits.is_some() {
            limit::limit_parts(travel(), self.gaps(), emit);
        }
        if let Some(cone) = &self.cone {
            cone.part(lines, emit);
        }
        match &self.drive {
            Some(drive) if self.kind == JointKind::Ball => drive.ball_parts(lines, emit),
            Some(drive) => emit(travel(), drive.demand(self.reading.travel, rate, self.gaps(), clock)),
            None => {}
        }
    }

    /// A row with the line's Jacobian and the compliance that suits the demand.
    fn row(&self, line: &Line, demand: Demand, inverse_mass: Wide) -> Row {
        let rigid = if line.is_sliding() { inverse_mass } else { inverse_mass * self.inverse_area };
        let hard = self.softness - STOP_HARDNESS;
        let (compliance, bounds) = match demand {
            Demand::Hold { .. } => (rigid.scaled(self.softness), Row::UNBOUNDED),
            Demand::Stop { .. } => (rigid.scaled(hard), Row::ONE_WAY),
            Demand::WeakStop { cap, .. } => (rigid.scaled(hard), [Wide::ZERO, cap]),
            Demand::Drive { give, cap, .. } => (give.max(rigid.scaled(hard)), [-cap, cap]),
        };
        Row { nodes: self.nodes(), jacobian: line.jacobian, compliance, bounds, ..Row::default() }
    }

    /// Writes the rows on velocities, in a rig of the given inverse mass.
    pub fn prepare(&self, rows: &mut [Row], inverse_mass: Wide, clock: &Clock) {
        let closing =
            |error: Vec3| if self.is_easing { Vec3::ZERO } else { clock.covering(-error) * RECOVERY };
        let mut at = 0;
        self.parts(clock, closing, &mut |line, demand| {
            let row = self.row(&line, demand, inverse_mass);
            let speed = match demand {
                Demand::Hold { closing } => closing,
                Demand::Stop { gap } | Demand::WeakStop { gap, .. } => -gap.max(Fx::ZERO).times(clock.rate),
                Demand::Drive { speed, .. } => speed,
            };
            let impulse = match (demand, self.cache.leans[at]) {
                (Demand::Hold { .. }, _) => Wide::ZERO,
                (_, -1) => row.bounds[0],
                (Demand::Drive { .. }, 1) => row.bounds[1],
                _ => Wide::from_bits(1),
            };
            rows[at] = Row { target: speed + line.allowance, impulse, ..row };
            at += 1;
        });
    }

    /// Writes the rows on the motion that undoes the errors, as if nothing else moved.
    pub(super) fn prepare_easing(&self, rows: &mut [Row], nodes: &[Node], inverse_mass: Wide, clock: &Clock) {
        let fastest = |error: Fx| RECOVERY_SPEED + error * EASING_RATE;
        let closing = |error: Vec3| clock.covering(-error).at_most(fastest(error.max_norm()));
        let still = self.nodes().map(|node| if nodes[node].is_movable() { node } else { WORLD });
        let mut at = 0;
        self.parts(clock, closing, &mut |line, demand| {
            let row = Row { nodes: still, ..self.row(&line, demand, inverse_mass) };
            rows[at] = match demand {
                Demand::Hold { closing } => Row { target: closing, ..row },
                Demand::Stop { gap } => {
                    Row { target: -gap.times(clock.rate).max(-fastest(gap.abs())), ..row }
                }
                Demand::Drive { .. } | Demand::WeakStop { .. } => Row { bounds: [Wide::ZERO; 2], ..row },
            };
            at += 1;
        });
    }

    /// Takes the answer of a pass, and tells whether the allowances for arcs were near enough.
    pub fn read_impulses(&mut self, rows: &[Row], nodes: &[Node], clock: &Clock) -> bool {
        (self.cache.impulses, self.cache.loads) =
            (rough_impulses(rows), self.cache.loads.map(|_| Default::default()));
        for (lean, row) in self.cache.leans.iter_mut().zip(rows) {
            *lean = i8::from(row.impulse >= row.bounds[1]) - i8::from(row.impulse <= row.bounds[0]);
        }
        let is_first = core::mem::take(&mut self.is_first_pass);
        let [a, b] = self.sides.each_mut().map(|side| side.reckon_again(nodes, is_first, clock.h));
        let keeps_cap = self.clasp.as_mut().is_none_or(|clasp| clasp.settle(rows, clock));
        keeps_cap && a.max(b) <= if is_first { JOINT_ARC_MISFIT } else { ARC_MISFIT }
    }

    /// Raises its bodies' floors to bear the last known impulses, which turn them back like springs.
    pub fn raise_floors(&self, nodes: &mut [Node], clock: &Clock) {
        self.raise_floors_for(self.cache.impulses, nodes, clock);
    }

    pub(super) fn raise_floors_for(&self, impulses: [Wide; 2], nodes: &mut [Node], clock: &Clock) {
        let [linear, angular] = impulses.map(|impulse| impulse.abs() * clock.h);
        let masses = self.nodes().map(|node| nodes[node].mass);
        for (at, side) in self.sides.iter().enumerate().filter(|&(at, _)| masses[at] != Wide::ZERO) {
            let mut moment = linear * side.lever.rough_length();
            // About a pivot that hardly gives, the body's own mass already adds to its inertia.
            let is_pinned = masses[1 - at] == Wide::ZERO || masses[1 - at] > masses[at].times(8);
            nodes[side.node].floor.mass += self.swinging_mass(linear);
            if is_pinned && !self.kind.slides() {
                moment = (moment - (side.lever.length_squared() * masses[at]).scaled(-2)).max(Wide::ZERO);
            }
            nodes[side.node].floor.moment += moment + angular;
        }
    }

    /// Adds the impulses of this substep to the readings.
    pub(super) fn tally(&mut self, rows: &[Row], clock: &Clock) {
        if let (JointKind::Gear, [row]) = (self.kind, rows) {
            let (load, Twist { linear, angular }) = (clock.force(row.impulse), row.jacobian[0]);
            let reading = &mut self.reading;
            (reading.force, reading.torque) =
                (reading.force + linear * load, reading.torque + angular * load);
            return reading.effort += load;
        }
        let first_drive = rows.len() - self.drive_rows();
        for (at, row) in rows.iter().enumerate().filter(|(_, row)| row.impulse != Wide::ZERO) {
            let (load, Twist { linear, angular }) = (clock.force(row.impulse), row.jacobian[0]);
            let (sum, direction) = match linear != Vec3::ZERO {
                true => (&mut self.reading.force, linear),
                false => (&mut self.reading.torque, angular),
            };
            *sum += direction * load;
            if at >= first_drive {
                self.reading.effort += direction.dot(self.axis) * load;
            }
        }
    }

    /// Whether it is moving its bodies on purpose, however slowly, so that they must not sleep.
    pub(super) fn is_busy(&self, clock: &Clock) -> bool {
        let travels = [self.first_travel, self.reading.travel];
        self.is_unsettled
            || self.is_special_busy()
            || self.drive.is_some_and(|drive| drive.is_driving(travels, self.gaps(), clock))
    }
}

/// The sizes of the linear and the angular impulse of a joint's rows, or a little more.
pub(super) fn rough_impulses(rows: &[Row]) -> [Wide; 2] {
    let mut sizes = [(Wide::ZERO, Wide::ZERO); 2];
    for row in rows {
        let (sum, most) = &mut sizes[usize::from(row.jacobian[0].linear == Vec3::ZERO)];
        (*sum, *most) = (*sum + row.impulse.abs(), row.impulse.abs().max(*most));
    }
    sizes.map(|(sum, most)| (sum + most).scaled(-1))
}
