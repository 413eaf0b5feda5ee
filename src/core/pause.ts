/** Rejects with the reason of `run`, if that ends first. */
export function pause(ms: number, run: AbortSignal): Promise<void> {
  run.throwIfAborted();
  // A signal of its own, because Node prints a warning once the run's has ten listeners.
  const signal = AbortSignal.any([run]);
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      signal.onabort = null;
      resolve();
    }, ms);
    signal.onabort = (): void => {
      clearTimeout(timer);
      reject(signal.reason);
    };
  });
}
