// Makes a chapter's textbook code and its small examples editable, and runs them in a worker.
(() => {
  const workerAddress = new URL("worker.js", document.currentScript.src);
  const FROM_DISK = `A browser runs Python only in a page that comes from a server. In the folder that holds index.html, run

    python -m http.server --bind 127.0.0.1

and open http://127.0.0.1:8000 in your browser.`;
  const examples = [...document.querySelectorAll(".live")];
  const textbook = [...document.querySelectorAll("textarea[data-module]")];
  let worker = null;
  let running = null;  // the example that the worker is busy with

  // The text area is transparent. The reader sees the copy beneath it, which also sets its height.
  for (const editor of document.querySelectorAll(".editor")) {
    const [area, copy] = [editor.querySelector("textarea"), editor.querySelector("pre")];
    const highlighted = copy.innerHTML;
    area.addEventListener("input", () => {
      if (area.value === area.defaultValue) copy.innerHTML = highlighted;
      else copy.textContent = `${area.value}\n`;
    });
  }

  function show(example, status, text = "", failed = false) {
    example.querySelector(".live-status").textContent = status;
    example.querySelector("output").textContent = text;
    example.querySelector("output").classList.toggle("failed", failed);
  }

  function setRunning(example) {
    running = example;
    for (const each of examples) {
      each.querySelector(".live-run").setAttribute("aria-disabled", Boolean(example));
      each.querySelector(".live-stop").disabled = each !== example;
    }
  }

  function stop(status, text = "") {
    worker.terminate();
    worker = null;
    show(running, status, text, Boolean(text));
    setRunning(null);
  }

  function startWorker() {
    worker = new Worker(workerAddress, {type: "module"});
    worker.onerror = (event) => stop("Failed.", `Python did not load. ${event.message ?? ""}`);
    worker.onmessage = ({data}) => {
      if (data.crash) return stop("Failed.", `Python has stopped, and will start afresh. ${data.crash}`);
      if (data.started) return show(running, "Running…");
      show(running, data.failed ? "Failed." : "Done.", data.text, data.failed);
      setRunning(null);
    };
  }

  function run(example) {
    if (running) return;
    if (location.protocol === "file:") return show(example, "Not run.", FROM_DISK);
    show(example, worker ? "Running…" : "Loading Python…");
    setRunning(example);
    if (!worker) startWorker();
    const edits = textbook.filter((area) => area.value !== area.defaultValue).map((area) => (
      {module: area.dataset.module, before: area.defaultValue, after: area.value}));
    worker.postMessage({example: example.querySelector("textarea").value, edits});
  }

  for (const example of examples) {
    const area = example.querySelector("textarea");
    const printed = example.querySelector("output").textContent;
    example.querySelector(".live-run").onclick = () => run(example);
    example.querySelector(".live-stop").onclick = () => stop("Stopped.");
    example.querySelector(".live-reset").onclick = () => {
      if (running === example) stop("");
      for (const each of [area, ...textbook]) {
        each.value = each.defaultValue;
        each.dispatchEvent(new Event("input"));
      }
      show(example, "", printed);
    };
    area.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run(example);
    });
  }
})();
