//! Macros that write a trait's small methods, each as `name(arguments) -> output = body`.

macro_rules! plain_operations {
    ($($name:ident($($argument:ident: $type:ty),+) -> $output:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),+) -> $output {
            $body
        }
    )+};
}

/// The same for `Avx2`, whose intrinsics the bodies may use. They know it by the name that comes first.
#[cfg(all(feature = "std", target_arch = "x86_64"))]
macro_rules! avx2_operations {
    ($proof:ident; $($name:ident($($argument:ident: $type:ty),+) -> $output:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),+) -> $output {
            kernel!(
                #[inline(always)]
                fn operation($proof: Avx2, $($argument: $type),+) -> $output {
                    $body
                }
            );
            operation(self, $($argument),+)
        }
    )+};
}

#[cfg(all(feature = "std", target_arch = "x86_64"))]
pub(super) use avx2_operations;
pub(super) use plain_operations;
