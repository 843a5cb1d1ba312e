//! Products of 128 bits from limbs of 32, after Warren's Hacker's Delight, section 8-2.
//!
//! WebAssembly has no such multiplication, and the compiler calls a routine that multiplies all 128 bits by 128.

const LOW: i64 = 0xffff_ffff;

#[inline(always)]
pub const fn product(a: i64, b: i64) -> i128 {
    let ([a0, a1], [b0, b1]) = ([a & LOW, a >> 32], [b & LOW, b >> 32]);
    let first = a1 * b0 + ((a0 as u64 * b0 as u64) >> 32) as i64;
    let second = a0 * b1 + (first & LOW);
    let high = a1 * b1 + (first >> 32) + (second >> 32);
    (high as i128) << 64 | a.wrapping_mul(b) as u64 as i128
}

#[inline(always)]
pub const fn high(a: u64, b: u64) -> u64 {
    let ([a0, a1], [b0, b1]) = ([a & LOW as u64, a >> 32], [b & LOW as u64, b >> 32]);
    let first = a1 * b0 + ((a0 * b0) >> 32);
    let second = a0 * b1 + (first & LOW as u64);
    a1 * b1 + (first >> 32) + (second >> 32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;

    #[test]
    fn they_are_the_exact_products() {
        let check = |a: i64, b: i64| {
            assert_eq!(super::product(a, b), i128::from(a) * i128::from(b));
            let [a, b] = [a as u64, b as u64];
            assert_eq!(u128::from(super::high(a, b)), (u128::from(a) * u128::from(b)) >> 64);
        };
        let limbs = [0, 1, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff_i64];
        let edges = limbs.map(|high| limbs.map(|low| high << 32 | low));
        edges.as_flattened().iter().for_each(|&a| edges.as_flattened().iter().for_each(|&b| check(a, b)));
        let outcome = TestRunner::deterministic().run(&any::<[i64; 2]>(), |[a, b]| {
            check(a, b);
            Ok(())
        });
        outcome.unwrap();
    }
}
