// A field shows what the home holds, unless the person is changing it. Then we keep what it showed before.
const before = new WeakMap();
const FIELDS = "input[name]:not([type=hidden]), select";
const isTick = (field) => field.type === "checkbox" || field.type === "radio";
const valueOf = (field) => (isTick(field) ? field.checked : field.value);
const isEdited = (field) => before.has(field) && before.get(field) !== valueOf(field);

function servedValue(field) {
  if (isTick(field)) return field.defaultChecked;
  if (!field.options) return field.defaultValue;
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0]).value;
}

function markUnsaved(form) {
  form.classList.toggle("unsaved", [...form.querySelectorAll(FIELDS)].some(isEdited));
}

function showServedValues() {
  for (const form of document.querySelectorAll("#live form")) {
    for (const field of form.querySelectorAll(FIELDS)) {
      if (isEdited(field)) continue;
      before.delete(field);
      if (valueOf(field) !== servedValue(field)) field[isTick(field) ? "checked" : "value"] = servedValue(field);
    }
    markUnsaved(form);
  }
}

document.addEventListener("input", ({ target }) => {
  if (!target.form) return;
  // Choosing one radio button changes the others of its name too.
  for (const field of target.form.querySelectorAll(FIELDS)) {
    if (field.name === target.name && !before.has(field)) before.set(field, servedValue(field));
  }
  markUnsaved(target.form);
});

// A name that ends in [] is a list, and any other checkbox is true or false.
function valuesOf(fields, read) {
  const values = {};
  for (const field of fields) {
    const isList = field.name.endsWith("[]");
    const isOption = field.type === "radio" || (field.type === "checkbox" && isList);
    if (isOption && !read(field)) continue;
    const value = isOption ? field.value : read(field);
    if (isList) (values[field.name.slice(0, -2)] ??= []).push(value);
    else values[field.name] = value;
  }
  return values;
}

// A form with data-changes gives only what was changed, and under `was` what that showed, so conflicts are noticed.
function contentOf(form) {
  const fields = [...form.querySelectorAll("input[name], select")];
  if (form.dataset.changes === undefined) return valuesOf(fields, valueOf);
  const names = new Set(fields.filter(isEdited).map((field) => field.name));
  const changed = fields.filter((field) => names.has(field.name));
  const hidden = fields.filter((field) => field.type === "hidden");
  const was = valuesOf(changed, (field) => before.get(field) ?? valueOf(field));
  return { ...valuesOf([...hidden, ...changed], valueOf), was };
}
