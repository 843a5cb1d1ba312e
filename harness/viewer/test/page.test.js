// Uses the page as a person would, in headless Chromium. These share one tab, since a browser is slow to start.

import "./page/controls.js";
import "./page/address.js";
import "./page/inspector.js";
import "./page/comparing.js";
import "./page/names.js";
import "./page/layout.js";
import "./page/drawing.js";
