//! Macros that write a trait's small methods, each as `name(arguments) -> output = body`.

macro_rules! plain_operations {
    ($($name:ident($($argument:ident: $type:ty),+) -> $output:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),+) -> $output {
            $body
        }
    )+};
}

/// The same for a level of x86-64, whose intrinsics the bodies may use. They know it by the name that comes first.
#[cfg(all(feature = "std", target_arch = "x86_64"))]
macro_rules! x86_operations {
    ($proof:ident: $level:ident; $($name:ident($($argument:ident: $type:ty),+) -> $output:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),+) -> $output {
            kernel!(
                #[inline(always)]
                fn operation($proof: $level, $($argument: $type),+) -> $output {
                    $body
                }
            );
            operation(self, $($argument),+)
        }
    )+};
}

pub(super) use plain_operations;
#[cfg(all(feature = "std", target_arch = "x86_64"))]
pub(super) use x86_operations;
