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

/// The same for items that are nearly in order, by insertion for as long as that takes linear time.
#[inline]
pub fn restore_order<T: Copy, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let (Some(mut greatest), mut moves) = (items.first().map(&key), 4 * items.len()) else { return };
    for at in 1..items.len() {
        let own = key(&items[at]);
        if own > greatest {
            greatest = own;
            continue;
        }
        let passed = items[..at].iter().rev().take_while(|other| key(other) > own).count();
        let Some(left) = moves.checked_sub(passed) else { return sort_by_unique_key(items, key) };
        items[at - passed..=at].rotate_right(1);
        moves = left;
    }
    debug_assert!(items.is_sorted_by(|a, b| key(a) < key(b)), "two items have the same key");
}

#[cfg(test)]
mod tests {
    #[test]
    fn order_is_restored_however_little_of_it_is_left() {
        for stride in 1..61 {
            let mut items: [u32; 61] = core::array::from_fn(|at| at as u32 * stride % 61);
            super::restore_order(&mut items, |&item| item);
            assert!(items.into_iter().eq(0..61), "{stride}");
        }
        let mut items = [1, 0, 2, 5, 3, 4];
        super::restore_order(&mut items, |&item| item);
        assert_eq!(items, [0, 1, 2, 3, 4, 5]);
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "two items have the same key"]
    fn a_tie_is_caught() {
        super::sort_by_unique_key(&mut [(2, 'a'), (1, 'b'), (2, 'c')], |item| item.0);
    }
}
