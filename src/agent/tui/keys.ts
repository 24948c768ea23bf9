import { isKeyRelease, type KeyId, matchesKey } from "@earendil-works/pi-tui";
import type { App } from "./app.ts";

const SECOND_PRESS_MS = 2000;

/** The keys that work anywhere outside a dialog. One that does not apply goes on to the editor. */
export function bindKeys(app: App): void {
  const { display } = app;
  const { tui, editor, transcript } = display;
  let quitsUntil = 0;

  const bindings: [key: KeyId, applies: () => boolean, act: () => void][] = [
    ["escape", () => app.inbox.isBusy && !editor.isShowingAutocomplete(), () => app.inbox.interrupt()],
    ["ctrl+c", () => app.inbox.isBusy, () => app.inbox.interrupt()],
    ["ctrl+c", () => editor.getText() !== "", () => editor.setText("")],
    ["ctrl+c", () => Date.now() < quitsUntil, () => app.quit()],
    ["ctrl+c", () => true, offerToQuit],
    ["ctrl+d", () => editor.getText() === "", () => app.quit()],
    ["ctrl+o", () => true, () => transcript.toggleFolding()],
    ["ctrl+z", () => process.platform !== "win32", suspend],
  ];

  function offerToQuit(): void {
    quitsUntil = Date.now() + SECOND_PRESS_MS;
    display.say("Press Ctrl-C again to quit.");
  }

  function suspend(): void {
    display.close();
    process.kill(process.pid, "SIGTSTP");
    // The signal stops the process at once, so this runs when the shell continues it.
    display.open();
    tui.requestRender(true);
  }

  tui.addInputListener((data) => {
    if (display.hasDialog || isKeyRelease(data)) return undefined;
    display.lastTypedAt = performance.now();
    const binding = bindings.find(([key, applies]) => matchesKey(data, key) && applies());
    binding?.[2]();
    display.redraw();
    return binding && { consume: true };
  });
}
