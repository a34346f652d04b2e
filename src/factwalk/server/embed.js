// The script that a site includes. The server calls this function with its own settings.
function embed({ sites, name }) {
  const server = new URL(".", document.currentScript.src);
  if (!sites.includes(location.origin)) {
    console.warn(`The chat is not for ${location.origin}. Its operator can add this site with --embed.`);
    return;
  }

  // The site keeps the visitor's key, since a frame may be allowed neither cookies nor storage.
  function visitorKey() {
    const slot = `factwalk.visitor.${server}`;
    const bytes = crypto.getRandomValues(new Uint8Array(24));
    const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    try {
      if (!localStorage.getItem(slot)) localStorage.setItem(slot, fresh);
      return localStorage.getItem(slot);
    } catch {
      return fresh;
    }
  }

  const host = document.createElement("factwalk-chat");
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { all: initial }
    button, iframe { position: fixed; right: 20px; z-index: 2147483000; border: 0; box-shadow: 0 6px 28px #0005 }
    button { bottom: 20px; display: grid; place-items: center; width: 56px; height: 56px; border-radius: 50%;
      background: var(--factwalk-colour, #0b7a64); color: #fff; cursor: pointer }
    button:focus-visible { outline: 2px solid var(--factwalk-colour, #0b7a64); outline-offset: 3px }
    svg { width: 26px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round }
    iframe { bottom: 88px; width: min(400px, 100vw - 40px); height: min(660px, 100dvh - 108px); border-radius: 16px }
    @media (max-width: 480px), (max-height: 480px) {
      iframe.ready { inset: 0; width: 100%; height: 100%; border-radius: 0 }
    }
    @media print { button, iframe { display: none } }`);
  root.adoptedStyleSheets = [sheet];

  const button = root.appendChild(document.createElement("button"));
  button.title = button.ariaLabel = name;
  const shape = (parent, tag) =>
    parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  const icon = shape(shape(button, "svg"), "path");
  icon.parentNode.setAttribute("viewBox", "0 0 24 24");
  let frame;

  function show(shown) {
    if (shown && !frame) {
      frame = root.appendChild(document.createElement("iframe"));
      frame.title = name;
      frame.allow = "clipboard-write";
      frame.src = `${server}window#key=${visitorKey()}`;
    }
    if (frame) {
      frame.hidden = !shown;
      (shown ? frame : button).focus();
    }
    button.ariaExpanded = shown;
    icon.setAttribute("d", shown ? "M6 6l12 12M18 6L6 18" : "M4 4h16v12H9l-5 4z");
  }

  show(false);
  button.addEventListener("click", () => show(!frame || frame.hidden));
  addEventListener("message", ({ source, data }) => {
    if (!frame || source !== frame.contentWindow) return;
    // Only a window that has its own button to close it may cover the site's.
    if (data === "factwalk:ready") frame.className = "ready";
    if (data === "factwalk:close") show(false);
  });
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));
}
