// Python for live.js. It runs apart from the page, so that an endless loop can be stopped.
import {loadPyodide} from "./pyodide.mjs";

const RUNNER = `
import ast, contextlib, importlib.util, io, json, linecache, sys, traceback
from pyodide.code import eval_code

MOST_OUTPUT = 100_000


class Printed(io.StringIO):
    def write(self, text):
        if self.tell() < MOST_OUTPUT:
            super().write(text[:MOST_OUTPUT])
            if self.tell() >= MOST_OUTPUT:
                super().write("\\n[The rest of the output is left out.]\\n")
        return len(text)


def execute(source, name, namespace):
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    return eval_code(source, namespace, filename=name, dedent=False)


class Textbook:
    """Imports the textbook's modules, with the reader's code in place of what it was made from."""

    def __init__(self, sources, edits):
        self.sources, self.edits = sources, edits

    def find_spec(self, name, path=None, target=None):
        if name in self.sources:
            return importlib.util.spec_from_loader(name, self, is_package=True)

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        name, namespace = module.__name__, vars(module)
        execute(self.sources[name], name, namespace)
        for number, edit in enumerate(self.edits, 1):
            if edit["module"] == name:
                for definition in ast.parse(edit["before"]).body:
                    namespace.pop(definition.name, None)
                execute(edit["after"], f"{name}, your edit {number}", namespace)


def run(request):
    request = json.loads(request)
    for name in request["sources"]:
        sys.modules.pop(name, None)
    finder, printed, failure = Textbook(request["sources"], request["edits"]), Printed(), ""
    sys.meta_path.insert(0, finder)
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            last = execute(request["example"], "the example", {"__name__": "__main__"})
            if last is not None:
                print(repr(last))
    except BaseException as error:
        report = traceback.TracebackException.from_exception(error)
        ours = ("the example", "reprolib.")
        report.stack[:] = [frame for frame in report.stack if frame.filename.startswith(ours)]
        failure = "".join(report.format())
    finally:
        sys.meta_path.remove(finder)
    return json.dumps({"text": printed.getvalue() + failure, "failed": bool(failure)})


run
`;

async function fetched(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`The site has no file ${name}.`);
  return response;
}

async function load() {
  const {numpy, sources} = await (await fetched("contents.json")).json();
  const [python, wheel] = await Promise.all([loadPyodide(), fetched(numpy).then((r) => r.arrayBuffer())]);
  python.setStdin({error: true});
  python.unpackArchive(wheel, "wheel", {extractDir: python.runPython("import site; site.getsitepackages()[0]")});
  python.runPython("import importlib; importlib.invalidate_caches(); import numpy");
  return {run: python.runPython(RUNNER), sources};
}

let loading;
onmessage = async ({data}) => {
  try {
    const {run, sources} = await (loading ??= load());
    postMessage({started: true});
    postMessage(JSON.parse(run(JSON.stringify({...data, sources}))));
  } catch (error) {
    postMessage({crash: String(error)});
  }
};
