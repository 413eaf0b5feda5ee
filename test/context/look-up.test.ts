import { expect, it } from "vitest";
import { lookUp } from "../../src/context/look-up.ts";
import { change, snapshot } from "../support/records.ts";

const after = snapshot({
  "src/cart.py": "class Cart:\n  def total(self):\n    return 1\n",
  "src/order.py": "class Order:\n  def total(self):\n    return 2\n",
  "src/page.py": "def show(cart):\n  print(cart.total())\n",
  "vendor/x.py": "def hidden(): pass\n",
  "config.yaml": "retry_limit: 3\n",
});
const find = (...names) => lookUp(names, { after, change: change([]) }, { skip: (path) => path.startsWith("vendor/") });
const places = ({ snippets }) => snippets.map(({ kind, path }) => `${kind} ${path}`);

it.each(["Cart.total", "Cart#total", "`Cart::total()`"])("gives the definition and the uses of %s", async (name) => {
  const [found] = await find(name);
  expect(found).toMatchObject({ name, count: 3 });
  expect(places(found)).toEqual(["definition src/cart.py", "caller src/page.py"]);
});

it("counts hits in files of any kind, and shows none that is skipped", async () => {
  const found = await find("missing", "retry_limit", "hidden", "vendor/x.py");
  expect(found.map((each) => [each.count, places(each)])).toEqual([
    [0, []],
    [1, ["caller config.yaml"]],
    [1, []],
    [1, []],
  ]);
});

it("takes a path, or the end of one", async () => {
  const found = await find("order.py", "./src/page.py:2", "src/none.py");
  expect(found.map((each) => [each.count, places(each)])).toEqual([
    [1, ["definition src/order.py"]],
    [1, ["definition src/page.py"]],
    [0, []],
  ]);
});

it("claims nothing without a repository", async () => {
  expect(await lookUp(["total"], { after: null, change: change([]) }, { skip: () => false })).toEqual([]);
});
