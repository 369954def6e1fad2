// The tabs over the results. The arrow keys move between them.
import { byId } from "./dom.js";

const tabs = [...byId("tabs").children];

// `onChange` is called once the panel of a tab is shown.
export function setUpTabs(onChange) {
  const select = (chosen) => {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
  };
  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => {
      select(tab);
      onChange();
    });
    tab.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (!step) return;
      const next = tabs.at((index + step) % tabs.length);
      next.focus();
      next.click();
    });
  });
  select(tabs[0]);
}
