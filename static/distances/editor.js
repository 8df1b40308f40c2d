// "Add this rule" starts the sentence for a gap, and leaves the cursor where its conclusion goes.
"use strict";

document.addEventListener("click", (event) => {
  const start = event.target.dataset.rule;
  if (!start) return;
  const rules = document.getElementById("id_rules");
  rules.value = `${rules.value.trimEnd()}\n${start}`;
  rules.focus();
  rules.scrollTop = rules.scrollHeight;
});
