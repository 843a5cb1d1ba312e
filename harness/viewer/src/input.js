// The pointer on the picture.

/** @import { Session } from "#viewer/session" */

/** A press that moves fewer pixels than this is a click. */
const CLICK_SLOP = 5;
const RADIANS_TO_A_PIXEL = 0.006;

/**
 * One pointer orbits. Two, a button other than the first, or Shift pan, and two also zoom.
 * @param {HTMLCanvasElement} canvas
 * @param {Session} session
 * @param {(x: number, y: number) => void} click
 */
export function listenToPointer(canvas, session, click) {
    const { camera } = session;
    /** @type {Map<number, { x: number, y: number }>} */
    const pressed = new Map();
    let travel = 0;
    const moved = () => {
        session.isFramed = false;
        session.changed();
    };

    canvas.addEventListener("pointerdown", (event) => {
        canvas.setPointerCapture(event.pointerId);
        pressed.set(event.pointerId, { x: event.clientX, y: event.clientY });
        travel = pressed.size > 1 || event.button !== 0 ? Infinity : 0;
    });
    canvas.addEventListener("pointermove", (event) => {
        const last = pressed.get(event.pointerId);
        if (!last) return;
        const [x, y] = [event.clientX - last.x, event.clientY - last.y];
        const other = [...pressed.values()].find((each) => each !== last);
        pressed.set(event.pointerId, { x: event.clientX, y: event.clientY });
        travel += Math.hypot(x, y);
        if (travel < CLICK_SLOP) return;
        if (other) {
            const gap = (/** @type {number} */ share) =>
                Math.hypot(last.x + share * x - other.x, last.y + share * y - other.y);
            camera.zoom((gap(0) + 1) / (gap(1) + 1));
            camera.pan(x / 2, y / 2);
        } else if (event.shiftKey || event.buttons > 1) {
            camera.pan(x, y);
            session.isFollowing = false;
        } else {
            camera.turnTo(camera.yaw - x * RADIANS_TO_A_PIXEL, camera.pitch + y * RADIANS_TO_A_PIXEL);
        }
        moved();
    });
    canvas.addEventListener("pointerup", (event) => {
        if (pressed.delete(event.pointerId) && travel < CLICK_SLOP) click(event.offsetX, event.offsetY);
    });
    canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    const zoom = (/** @type {WheelEvent} */ event) => {
        event.preventDefault();
        // A pinch on a touchpad comes as small steps with Ctrl.
        camera.zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.04 : 0.0012) * (event.ctrlKey ? 6 : 1)));
        moved();
    };
    canvas.addEventListener("wheel", zoom, { passive: false });
}
