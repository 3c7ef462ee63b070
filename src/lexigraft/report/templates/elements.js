"use strict";
// What every page's script shares. Users' text reaches a page only as text nodes, so none is taken for markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const counted = (number) => number.toLocaleString("en");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A key as people write it: heart_attack has a space, and __init__ stays as it is. */
function spelt(key) {
  return /^[^_]+(_[^_]+)+$/.test(key) ? key.replaceAll("_", " ") : key;
}

/** What the address holds after its #. It may have been typed, with a bare % in it. */
function addressed() {
  return new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : `word=${location.hash.slice(1)}`);
}

/** Put what is on the screen into the address, so that it can be shared and Back returns to it. */
function remember(state) {
  const hash = `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
  if (hash !== (location.hash || "#")) history.pushState(null, "", hash);
}
