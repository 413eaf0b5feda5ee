/** Maps a few items at a time, and keeps their order. A failure, also the source's, is thrown when its turn comes. */
export async function* overlapped<Item, Result>(
  items: AsyncIterable<Item> | Iterable<Item>,
  atOnce: number,
  map: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  async function* started(): AsyncGenerator<{ readonly result: Promise<Result> }> {
    try {
      for await (const item of items) yield { result: map(item) };
    } catch (error) {
      yield { result: Promise.reject(error) };
    }
  }
  const running: Promise<Result>[] = [];
  for await (const { result } of started()) {
    // It must not count as unhandled while it waits.
    result.catch(() => {});
    if (running.push(result) >= atOnce) yield await (running.shift() as Promise<Result>);
  }
  yield* running;
}
