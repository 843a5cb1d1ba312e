//! Sorting whose result cannot depend on the compiler.
//!
//! A stable sort allocates, and the order in which an unstable one leaves ties may change with Rust. So
//! `clippy.toml` allows only this, and `sort_unstable` on whole values, whose ties are alike.

/// Sorts without allocating, by a key that no two items share. A debug build checks that.
#[inline]
#[track_caller]
#[expect(clippy::disallowed_methods, reason = "this is the checked form")]
pub fn sort_by_unique_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    items.sort_unstable_by_key(&key);
    debug_assert!(items.is_sorted_by(|a, b| key(a) < key(b)), "two items have the same key");
}

#[cfg(all(test, debug_assertions))]
mod tests {
    #[test]
    #[should_panic = "two items have the same key"]
    fn a_tie_is_caught() {
        super::sort_by_unique_key(&mut [(2, 'a'), (1, 'b'), (2, 'c')], |item| item.0);
    }
}
