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

/** Write a key as people would: heart_attack gets a space, and __init__ stays as it is. */
function spelt(key) {
  return /^[^_]+(_[^_]+)+$/.test(key) ? key.replaceAll("_", " ") : key;
}

/** Return what the address holds after its #. A reader may have typed that, with a bare % in it. */
function stateInAddress() {
  return new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : `word=${location.hash.slice(1)}`);
}

/** Put what is on the screen into the address, so that it can be shared and Back returns to it. */
function putInAddress(state) {
  const hash = `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
  if (hash !== (location.hash || "#")) history.pushState(null, "", hash);
}
