/** Doing work no more often than is of any use. */

const GAP = 150; // milliseconds between two runs, at the least

/**
 * Calls that come while `work` runs are answered by one more run after it, so that the newest
 * result is always the last to arrive.
 * @param {() => Promise<unknown>} work
 */
export function latest(work) {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  let waiting = false;
  let begunAt = Number.NEGATIVE_INFINITY;
  const run = async () => {
    await new Promise((resume) => setTimeout(resume, begunAt + GAP - performance.now()));
    waiting = false;
    begunAt = performance.now();
    return work();
  };
  return () => {
    if (!waiting) {
      waiting = true;
      last = last.then(run, run);
    }
    return last;
  };
}

/**
 * Draw at most once a frame, and not while a button is held: replacing it would lose the click.
 * @param {() => void} draw
 */
export function framed(draw) {
  let asked = false;
  const frame = () => {
    asked = false;
    if (document.querySelector("button:active")) ask();
    else draw();
  };
  const ask = () => {
    if (!asked) requestAnimationFrame(frame);
    asked = true;
  };
  return ask;
}
