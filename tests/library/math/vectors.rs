//! Vectors and matrices.

use glam::DMat3;
use num_bigint::BigInt;
use proptest::prelude::*;
use tautline::{Fx, Mat3, Quat, Vec3, vec3, wide};

use super::{ONE, STEP, big, held, magnitude, nearest, nearest_root, scalar, vector};

fn exact_dot(a: &[Fx], b: &[Fx]) -> BigInt {
    a.iter().zip(b).map(|(&a, &b)| big(a) * big(b)).sum()
}

fn dot(a: Vec3, b: Vec3) -> Fx {
    held(nearest(exact_dot(&a.to_array(), &b.to_array()), ONE))
}

/// Whether each component is within a step of the exact direction's, or there is no direction.
fn is_direction_of<const N: usize>(unit: Option<[Fx; N]>, parts: [Fx; N]) -> bool {
    let length = nearest_root(exact_dot(&parts, &parts) << 128);
    let Some(unit) = unit else { return length == BigInt::ZERO };
    let error = |index: usize| magnitude(&(big(unit[index]) * &length - (big(parts[index]) << 96)));
    (0..N).all(|index| error(index) <= length)
}

fn matrix() -> impl Strategy<Value = Mat3> {
    [vector(), vector(), vector()].prop_map(|columns| Mat3 { columns })
}

proptest! {
    #![proptest_config(crate::property::cases(2_000))]

    #[test]
    fn vector_arithmetic_is_that_of_each_component(a in vector(), b in vector(), c in scalar()) {
        let each = |part: &dyn Fn(Fx, Fx) -> Fx| Vec3::new(part(a.x, b.x), part(a.y, b.y), part(a.z, b.z));
        prop_assert_eq!([a + b, a - b, -a], [each(&|a, b| a + b), each(&|a, b| a - b), each(&|a, _| -a)]);
        prop_assert_eq!([a * c, a / c], [each(&|a, _| a * c), each(&|a, _| a / c)]);
    }

    #[test]
    fn dot_and_cross_products_round_once(a in vector(), b in vector()) {
        let (p, q) = (a.to_array().map(big), b.to_array().map(big));
        let cross = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| held(nearest(&p[i] * &q[j] - &p[j] * &q[i], ONE)));
        prop_assert_eq!(a.dot(b), dot(a, b));
        prop_assert_eq!(a.cross(b), Vec3::from(cross));
    }

    #[test]
    fn lengths_are_the_nearest(a in vector(), b in vector()) {
        let square = exact_dot(&a.to_array(), &a.to_array());
        prop_assert_eq!(a.length_squared().to_bits(), i128::try_from(&square).unwrap_or(i128::MAX));
        prop_assert_eq!(a.length(), held(nearest_root(square)));
        let gaps = a.to_array().into_iter().zip(b.to_array()).map(|(a, b)| (big(a) - big(b)).pow(2));
        prop_assert_eq!(a.distance(b), held(nearest_root(gaps.sum())));
    }

    #[test]
    fn tiny_and_huge_values_normalise_alike(a in vector(), w in scalar()) {
        let quat = Quat::new(a.x, a.y, a.z, w);
        prop_assert!(is_direction_of(a.normalized().map(Vec3::to_array), a.to_array()));
        prop_assert!(is_direction_of(quat.normalized().map(Quat::to_array), quat.to_array()));
        let a = -(-a);
        prop_assert_eq!((-a).normalized(), a.normalized().map(|unit| -unit));
    }

    #[test]
    fn lerp_is_the_nearest_point_between(a in vector(), b in vector(), share in 0..=ONE) {
        let (a, b) = (a / Fx::from_int(4), b / Fx::from_int(4));
        prop_assert_eq!([a.lerp(b, Fx::ZERO), a.lerp(b, Fx::ONE)], [a, b]);
        let error = big(a.lerp(b, Fx::from_bits(share)).x) * ONE - big(a.x) * (ONE - share) - big(b.x) * share;
        prop_assert!(magnitude(&error) <= BigInt::from(ONE / 2));
    }

    #[test]
    fn matrix_products_round_once(a in matrix(), b in matrix()) {
        let row = |index: usize| Vec3::from(a.columns.map(|column| column.to_array()[index]));
        let columns = b.columns.map(|column| Vec3::from([0, 1, 2].map(|index| dot(row(index), column))));
        prop_assert_eq!(a * b, Mat3 { columns });
        prop_assert_eq!(a * b.columns[0], columns[0]);
        prop_assert_eq!(a.transpose().columns, [0, 1, 2].map(row));
        prop_assert_eq!(a.inverse().is_none(), a.determinant() == wide!(0));
    }

    #[test]
    fn determinants_and_inverses_match_floats(parts in any::<[[i32; 3]; 3]>(), shift in 0..18) {
        let matrix = Mat3 { columns: parts.map(|column| column.map(|bits| Fx::from_bits(i64::from(bits) << shift)).into()) };
        let (floats, size) = (DMat3::from(matrix), f64::from(1 << shift));
        prop_assert!((matrix.determinant().to_f64() - floats.determinant()).abs() < 1e-14 * size.powi(3));
        prop_assume!(floats.determinant().abs() > 1e-3 * size.powi(3));
        prop_assert!(DMat3::from(matrix.inverse().unwrap()).abs_diff_eq(floats.inverse(), STEP));
    }
}

#[test]
fn the_smallest_and_largest_vectors_have_exact_directions() {
    for size in [Fx::EPSILON, Fx::MAX] {
        assert_eq!((Vec3::Y * -size).normalized(), Some(-Vec3::Y));
    }
    assert_eq!((vec3!(3, 0, -4) * Fx::EPSILON).normalized(), Some(vec3!(0.6, 0, -0.8)));
    assert_eq!(vec3!(3e6, 0, -4e6).length_squared(), wide!(25e12));
}

#[test]
fn a_flat_matrix_has_no_inverse() {
    assert_eq!(Mat3::ZERO.inverse(), None);
    assert_eq!(Mat3 { columns: [vec3!(1, 2, 3), vec3!(4, 5, 6), vec3!(7, 8, 9)] }.inverse(), None);
    assert_eq!(Mat3::IDENTITY.inverse(), Some(Mat3::IDENTITY));
}

#[test]
fn vectors_are_shortened_projected_and_mirrored() {
    use tautline::{Fx, Vec3, fx, vec3};
    let (vector, near) = (vec3!(3, 4, 0), |a: Vec3, b: Vec3| (a - b).length() < fx!(1e-8));
    assert!(near(vector.clamp_length(fx!(2.5)), vec3!(1.5, 2, 0)));
    assert_eq!([fx!(9), fx!(-1)].map(|most| vector.clamp_length(most)), [vector, Vec3::ZERO]);
    assert!(near(vector.project_onto(vec3!(2, 2, 0)), vec3!(3.5, 3.5, 0)));
    assert_eq!(
        [vec3!(0, 7, 0), Vec3::ZERO].map(|normal| vector.project_onto_plane(normal)),
        [vec3!(3, 0, 0), vector]
    );
    assert_eq!(vector.reflect(vec3!(0, -2, 0)), vec3!(3, -4, 0));
    assert!(
        near(Vec3::ZERO.move_towards(vector, fx!(1)), vec3!(0.6, 0.8, 0))
            && Vec3::X.move_towards(vector, fx!(9)) == vector
    );
    assert!(
        (vector.angle_to(vec3!(-4, 3, 0)) - Fx::FRAC_PI_2).abs() < fx!(1e-8)
            && vector.angle_to(Vec3::ZERO) == Fx::ZERO
    );
}
