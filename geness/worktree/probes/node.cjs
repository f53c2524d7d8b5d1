// The probes for Jest, Vitest, Mocha and node:test. Each Node of a check loads this first, through NODE_OPTIONS.
// It writes the reports that model/runners/reports.py reads, and keeps to syntax that old versions of Node know.
"use strict";

const EventEmitter = require("events");
const fs = require("fs");
const Module = require("module");
const path = require("path");

const STOPPED_EARLY = "stopped before it had run every test";
const carriesOn = fs.existsSync(path.join(__dirname, "carry-on"));
// The real paths of the files to keep to. Undefined for a whole run.
const chosen = quietly(() => JSON.parse(fs.readFileSync(path.join(__dirname, "chosen.json"), "utf8")));
const real = (file) => quietly(() => fs.realpathSync(file)) || file;
const isChosen = (file) => !chosen || !file || real(file) in chosen;
let isClaimed = false;

// A probe that does not fit this version of its runner must not fail the run. Its report stays unfinished.
function quietly(action) {
  try {
    return action();
  } catch (error) {
    return undefined;
  }
}

// A pattern for the chosen tests of these files. Undefined where all the tests of one are chosen.
function titlesIn(files) {
  const titles = files.map((file) => (chosen && file && chosen[real(file)]) || []);
  if (!titles.length || titles.some((some) => !some.length)) return undefined;
  const escaped = [].concat(...titles).map((title) => title.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&"));
  return `(?:^| )(?:${escaped.join("|")})$`;
}
const chosenTitles = () => titlesIn(Object.keys(chosen).filter((file) => /\.[cm]?[jt]sx?$/.test(file)));

// Takes the probes out of the environment: a runner that a test starts is not the project's.
function claim() {
  isClaimed = true;
  const without = (list) => list.split(":").filter((entry) => !entry.startsWith(__dirname)).join(":");
  const cleaners = {
    PATH: without,
    PYTHONPATH: without,
    NODE_OPTIONS: (options) => options.split(`--require "${__filename}"`).join("").trim(),
  };
  for (const name of Object.keys(cleaners).filter((name) => (process.env[name] || "").includes(__dirname))) {
    process.env[name] = cleaners[name](process.env[name]);
    if (!process.env[name]) delete process.env[name];
  }
}

// `finish` is called with the exit status as the process ends.
function openReport(runner, finish) {
  claim();
  const file = path.join(__dirname, "reports", `${process.pid}-${Math.random().toString(36).slice(2)}`);
  const { appendFileSync } = fs;
  const write = (record) => quietly(() => appendFileSync(file, JSON.stringify(record) + "\n"));
  const report = {
    tests: [],
    trouble: "",
    whole: true,
    add: (file, names, outcome) => report.tests.push([file || "", names.join("::"), outcome]),
    hasFailures: () => report.tests.some((test) => test[2] === "failed" || test[2] === "broken"),
  };
  write({ runner });
  const emit = process.emit;
  // Runners set their status in listeners of their own, so this has to come after them all.
  process.emit = function (event, code) {
    const result = emit.apply(this, arguments);
    if (event === "exit") {
      quietly(() => {
        const status = Number(process.exitCode === undefined ? code : process.exitCode) || 0;
        finish(status);
        write({ tests: report.tests, status, trouble: report.trouble, whole: report.whole });
        if (carriesOn && report.hasFailures() && !report.trouble) process.exitCode = 0;
      });
    }
    return result;
  };
  return report;
}

function watchJest() {
  const load = Module._load;
  Module._load = function (request) {
    const loaded = load.apply(this, arguments);
    if (request !== "@jest/core" || isClaimed || typeof loaded.runCLI !== "function") return loaded;
    const runCLI = (...given) => (isClaimed ? loaded.runCLI(...given) : runJest(loaded, given));
    return Object.create(loaded, { runCLI: { value: runCLI, enumerable: true } });
  };
}

function runJest(core, given) {
  let results;
  const report = openReport("Jest", (status) => {
    // With `--bail`, and where it only lists or finds no tests, Jest exits before it returns any.
    if (!results) return Object.assign(report, status ? { trouble: STOPPED_EARLY, whole: false } : {});
    const outcomes = { passed: "passed", failed: "failed" };
    for (const file of results.testResults) {
      if (file.testExecError) report.add(file.testFilePath, [], "broken");
      for (const test of file.testResults) {
        report.add(file.testFilePath, [...test.ancestorTitles, test.title], outcomes[test.status] || "skipped");
      }
    }
    if (results.wasInterrupted) report.trouble = STOPPED_EARLY;
    if (results.snapshot.failure) report.trouble = "also found obsolete snapshots";
  });
  // This is how a reporter fails a run, as when coverage is below its threshold.
  quietly(() => {
    const base = requireBeside(core, "@jest/reporters").BaseReporter.prototype;
    const setError = base._setError;
    base._setError = function (error) {
      report.trouble = "also failed for another cause, such as coverage";
      return setError.call(this, error);
    };
  });
  if (chosen) quietly(() => keepJestToChosen(core, given[0]));
  return core.runCLI(...given).then((ran) => {
    results = ran.results;
    return ran;
  });
}

function requireBeside(loaded, name) {
  return Module.createRequire(Object.keys(require.cache).find((file) => require.cache[file].exports === loaded))(name);
}

function keepJestToChosen(core, options) {
  const sequencer = requireBeside(requireBeside(core, "jest-config"), "@jest/test-sequencer").default.prototype;
  const sort = sequencer.sort;
  sequencer.sort = function (tests) {
    return sort.call(this, tests.filter((test) => isChosen(test.path)));
  };
  options.passWithNoTests = true;
  if (!options.testNamePattern && chosenTitles()) options.testNamePattern = chosenTitles();
}

// Vitest takes no reporter from the environment. Its sequencer sees each run, and knows the state.
function watchVitest(home) {
  claim();
  let report;
  const entry = require("url").pathToFileURL(path.join(home, "dist/node.js")).href;
  new Function("entry", "return import(entry)")(entry)
    .then(({ BaseSequencer }) => {
      const sort = BaseSequencer.prototype.sort;
      BaseSequencer.prototype.sort = function (files) {
        report = report || openReport("Vitest", () => readVitest(this.ctx, report));
        if (chosen) quietly(() => keepVitestToChosen(this.ctx));
        return sort.call(this, files.filter((file) => isChosen(file.moduleId || (Array.isArray(file) ? file[1] : file))));
      };
    })
    .catch(() => {});
}

function keepVitestToChosen({ config, configOverride }) {
  config.passWithNoTests = true;
  if (!config.testNamePattern && chosenTitles()) configOverride.testNamePattern = new RegExp(chosenTitles());
}

function readVitest(vitest, report) {
  const visit = (task, file, names) => {
    const { state, errors } = task.result || {};
    if (!task.tasks) return report.add(file, names, { pass: "passed", fail: "failed" }[state] || "skipped");
    if (state === "fail" && errors && errors.length) report.add(file, names, "broken");
    task.tasks.forEach((inner) => visit(inner, file, [...names, inner.name]));
  };
  vitest.state.getFiles().forEach((file) => visit(file, file.filepath, []));
  const { bail, coverage } = vitest.config;
  if (report.hasFailures() && coverage.enabled && coverage.thresholds) {
    report.trouble = "cannot be seen to meet its coverage thresholds while a test fails";
  }
  if (bail && report.tests.filter((test) => test[2] === "failed").length >= bail) report.trouble = STOPPED_EARLY;
  if (vitest.state.getUnhandledErrors().length) report.trouble = "also met an error outside any test";
}

function watchMocha() {
  const emit = EventEmitter.prototype.emit;
  EventEmitter.prototype.emit = function (event) {
    if (event === "start" && this.suite && typeof this.runSuite === "function") {
      EventEmitter.prototype.emit = emit;
      quietly(() => readMocha(this));
    }
    return emit.apply(this, arguments);
  };
}

function keepMochaToTitles(suite) {
  suite.tests = suite.tests.filter((test) => new RegExp(titlesIn([test.file]) || "").test(test.title));
  suite.suites.forEach(keepMochaToTitles);
}

function readMocha(runner) {
  let hasEnded = false;
  const report = openReport("Mocha", () => {
    report.whole = hasEnded;
    if (!hasEnded || (report.hasFailures() && runner.suite.bail())) report.trouble = STOPPED_EARLY;
  });
  for (const kind of ["suites", "tests"]) runner.suite[kind] = runner.suite[kind].filter((one) => isChosen(one.file));
  if (chosen) keepMochaToTitles(runner.suite);
  const isDry = Boolean(runner._opts && runner._opts.dryRun);
  const note = (outcome) => (test) =>
    quietly(() => report.add(test.file, test.titlePath(), test.type === "hook" ? "broken" : outcome));
  runner.on("pass", note(isDry ? "skipped" : "passed"));
  runner.on("fail", note("failed"));
  runner.on("pending", note("skipped"));
  runner.on("end", () => (hasEnded = true));
}

// Each test file has a process of its own, unless it is run directly. Its tests are events of one stream.
function watchNodeTest(main) {
  const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
  const names = [];
  let report;
  const open = () =>
    openReport("node:test", (status) => {
      if (status && !report.hasFailures()) report.add(main, [], "broken");
      if (names.length || (status > 1 && report.tests.length > 1)) report.trouble = STOPPED_EARLY;
    });
  const note = (event, test) => {
    // A stream that only gathers the events of other processes has a test for each file.
    if (!report && (isClaimed || test.name === test.file || test.file === path.resolve(test.name))) isClaimed = true;
    else report = report || open();
    if (!report) return;
    if (event === "test:start") names.splice(test.nesting, Infinity, test.name);
    if (event !== "test:pass" && event !== "test:fail") return;
    const place = [isChild ? main : test.file || main, [...names.slice(0, test.nesting), test.name]];
    const { type, error } = test.details;
    names.length = Math.min(names.length, test.nesting);
    if (test.skip || test.todo) return report.add(...place, "skipped");
    if (event === "test:pass") return type === "suite" || report.add(...place, "passed");
    const cause = error.failureType;
    if (cause !== "subtestsFailed") report.add(...place, type === "suite" || cause === "hookFailed" ? "broken" : "failed");
    // The parent process counts failures itself, and goes by this.
    if (carriesOn) test.todo = true;
  };
  function emitAndNote(event, test) {
    if (carriesOn && report && event === "test:summary") test.success = true;
    if (/^test:(enqueue|start|pass|fail)$/.test(String(event))) quietly(() => note(event, test));
    return EventEmitter.prototype.emit.apply(this, arguments);
  }
  if (isChild && !isChosen(main)) process.exit(0);
  if (isChild) restartForTitles(titlesIn([main]));
  if (isChild) report = open();
  Object.defineProperty(require("stream").Readable.prototype, "emit", {
    configurable: true,
    get() {
      return this.constructor && this.constructor.name === "TestsStream" ? emitAndNote : EventEmitter.prototype.emit;
    },
    set(value) {
      Object.defineProperty(this, "emit", { value, configurable: true, enumerable: true, writable: true });
    },
  });
}

// Node takes a pattern for tests only from its command line.
function restartForTitles(pattern) {
  const option = "--test-name-pattern";
  if (!pattern || process.execArgv.some((word) => word.startsWith(option))) return;
  const words = [`${option}=${pattern}`, ...process.execArgv, ...process.argv.slice(1)];
  const { status } = require("child_process").spawnSync(process.execPath, words, { stdio: "inherit" });
  process.exit(status === null ? 1 : status);
}

// The launcher took itself off PATH, and a package's script may set NODE_OPTIONS anew.
function keepLauncher() {
  const launchers = path.join(__dirname, "bin");
  if (fs.existsSync(path.join(launchers, "node")) && !process.env.PATH.split(":").includes(launchers)) {
    process.env.PATH = `${launchers}:${process.env.PATH}`;
  }
}

quietly(() => {
  if (!require("worker_threads").isMainThread) return;
  const main = quietly(() => fs.realpathSync(process.argv[1])) || "";
  keepLauncher();
  if (/\/vitest\/vitest\.mjs$/.test(main)) return watchVitest(path.dirname(main));
  if (/\/mocha\/(bin|lib\/cli)\/[^/]+$/.test(main)) return watchMocha();
  watchNodeTest(main);
  if (!isClaimed) watchJest();
});
