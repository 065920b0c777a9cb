// Put into an exported page before its engine is made. It takes the game's arguments from the address,
// posts the game's log back, and times its frames.
const query = new URLSearchParams(location.search);
let unposted = [];
let posting = Promise.resolve();

function post(...words) {
	unposted.push(words.join(" "));
	posting = posting.then(() => {
		const lines = unposted;
		unposted = [];
		return lines.length && fetch("log", { method: "POST", body: lines.join("\n") });
	});
}

GODOT_CONFIG.args = query.getAll("argument");
GODOT_CONFIG.onPrint = post;
GODOT_CONFIG.onPrintError = post;
GODOT_CONFIG.onExit = (code) => post(code ? `ERROR: exit code ${code}\n[page] ended` : "[page] ended");
addEventListener("error", (event) => post(`ERROR: ${event.error?.stack ?? event.message}\n[page] ended`));
addEventListener("unhandledrejection", (event) => post(`ERROR: ${event.reason}\n[page] ended`));

// What the test has passed on from another page, and the milliseconds spent in frames so far.
window.inbox = [];
window.busy = 0;

let schedule = requestAnimationFrame.bind(window);
if (query.get("pace") === "Unbounded") {
	const channel = new MessageChannel();
	const waiting = [];
	channel.port1.onmessage = () => waiting.shift()(performance.now());
	schedule = (frame) => channel.port2.postMessage(waiting.push(frame));
}
window.requestAnimationFrame = (frame) =>
	schedule((time) => {
		const start = performance.now();
		frame(time);
		window.busy += performance.now() - start;
	});
