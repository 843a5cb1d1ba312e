//! Opens the window, or says why it cannot.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use macroquad::conf::Conf;
use macroquad::miniquad;

use crate::Failure;
use crate::view::{BATCH_INDICES, BATCH_VERTICES};

/// Runs `game` in a window, and gives its outcome.
pub fn open(
    [width, height]: [u16; 2],
    game: impl Future<Output = Result<(), Failure>> + 'static,
) -> Result<(), Failure> {
    let conf = Conf {
        miniquad_conf: miniquad::conf::Conf {
            window_title: "Dockside".into(),
            window_width: width.into(),
            window_height: height.into(),
            sample_count: 4,
            ..Default::default()
        },
        draw_call_vertex_capacity: BATCH_VERTICES,
        draw_call_index_capacity: BATCH_INDICES,
        ..Default::default()
    };

    // macroquad has only a panic to tell of a missing display, library or OpenGL. So panics are
    // silent until the window is open, and only until then.
    let usual_hook = Rc::new(RefCell::new(Some(panic::take_hook())));
    panic::set_hook(Box::new(|_| {}));
    let outcome = Rc::new(RefCell::new(Ok(())));
    let inside = {
        let (usual_hook, outcome) = (usual_hook.clone(), outcome.clone());
        async move {
            usual_hook.take().into_iter().for_each(panic::set_hook);
            *outcome.borrow_mut() = game.await;
        }
    };
    let run = panic::catch_unwind(AssertUnwindSafe(|| macroquad::Window::from_config(conf, inside)));
    match (run, usual_hook.take()) {
        (Ok(()), _) => outcome.replace(Ok(())),
        (Err(fault), None) => panic::resume_unwind(fault),
        (Err(fault), Some(hook)) => {
            panic::set_hook(hook);
            let cause =
                fault.downcast_ref::<String>().map(String::as_str).or(fault.downcast_ref::<&str>().copied());
            let needs = "The game needs a display and OpenGL: on Linux, DISPLAY, libX11, libXi, libxkbcommon and libGL";
            Err(format!("no window can be opened ({}). {needs}", cause.unwrap_or("no cause is given")).into())
        }
    }
}
