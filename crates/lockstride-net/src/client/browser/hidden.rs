//! Frames for a page that is hidden, and so gets none from its browser.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::{Rc, Weak};
use std::time::Duration;

use js_sys::futures::spawn_local;

use super::js;

/// Browsers stretch this to a second.
const PERIOD: Duration = Duration::from_millis(250);

/// Calls a function while the page is hidden, for as long as this value lives. Update the session in it.
///
/// A hidden page gets no animation frames, and after a while a repeating timer runs only once a
/// minute. This calls whenever a relay has sent something, and about once a second besides.
/// It exists only in a browser.
#[must_use = "dropping it ends the calls"]
pub struct HiddenFrames {
    _caller: Rc<Caller>,
}

struct Caller {
    frame: RefCell<Box<dyn FnMut()>>,
    is_due: Cell<bool>,
}

thread_local! {
    static CALLERS: RefCell<Vec<Weak<Caller>>> = RefCell::default();
}

impl HiddenFrames {
    /// Each call of `frame` is a task of its own, so it never interrupts the page's other code.
    pub fn start(frame: impl FnMut() + 'static) -> Self {
        let caller = Rc::new(Caller { frame: RefCell::new(Box::new(frame)), is_due: false.into() });
        let timed = Rc::downgrade(&caller);
        CALLERS.with_borrow_mut(|callers| {
            callers.retain(|it| it.strong_count() > 0);
            callers.push(timed.clone());
        });
        spawn_local(async move {
            while timed.strong_count() > 0 {
                ask_for_frame(&timed);
                js::sleep(PERIOD).await;
            }
        });
        Self { _caller: caller }
    }
}

impl fmt::Debug for HiddenFrames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HiddenFrames").finish_non_exhaustive()
    }
}

/// A relay has sent something. No browser holds such an event back.
pub(super) fn note_arrival() {
    CALLERS.with_borrow(|callers| callers.iter().for_each(ask_for_frame));
}

fn ask_for_frame(caller: &Weak<Caller>) {
    if !js::is_hidden() || caller.upgrade().is_none_or(|it| it.is_due.replace(true)) {
        return;
    }
    let caller = caller.clone();
    spawn_local(async move {
        js::next_task().await;
        if let Some(caller) = caller.upgrade() {
            caller.is_due.set(false);
            (caller.frame.borrow_mut())();
        }
    });
}
