// Copies the built files and licences of the report's libraries from
// node_modules to where go:embed finds them. With --check it changes nothing,
// and fails unless the copies are exactly what package-lock.json pins.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";

const target = "internal/output/html/third_party";

// In the order in which they load. d3-scale's time scales are not used, so d3-time is left out.
const d3 = "array color dispatch ease format hierarchy interpolate scale selection timer transition";
const libraries = [
  ...d3.split(" ").map((part) => [`d3-${part}`, `dist/d3-${part}.min.js`]),
  ["d3-flame-graph", "dist/d3-flamegraph.umd.min.js"],
  ["uplot", "dist/uPlot.iife.min.js", "dist/uPlot.min.css"],
];

const pinned = JSON.parse(readFileSync("package-lock.json", "utf8")).packages;
const wanted = new Map([[".gitattributes", Buffer.from("* -text linguist-vendored\n")]]);
const manifest = [];
for (const [name, ...files] of libraries) {
  for (const file of [...files, "LICENSE"]) {
    wanted.set(join(name, basename(file)), readFileSync(join("node_modules", name, file)));
  }
  manifest.push({ name, version: pinned[`node_modules/${name}`].version, files: files.map((file) => basename(file)) });
}
wanted.set("manifest.json", Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`));

if (process.argv.includes("--check")) {
  const found = readdirSync(target, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(target, join(entry.parentPath, entry.name)));
  const stale = [
    ...found.filter((file) => !wanted.get(file)?.equals(readFileSync(join(target, file)))),
    ...[...wanted.keys()].filter((file) => !found.includes(file)),
  ];
  if (stale.length > 0) {
    console.error(`${target} differs from the pinned libraries in ${stale.join(", ")}. Run: npm run embed`);
    process.exit(1);
  }
} else {
  rmSync(target, { recursive: true, force: true });
  for (const [file, content] of wanted) {
    mkdirSync(dirname(join(target, file)), { recursive: true });
    writeFileSync(join(target, file), content);
  }
}
