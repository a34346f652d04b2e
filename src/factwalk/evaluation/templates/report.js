const [form, show, group, search, count] = ["filters", "show", "group", "search", "count"].map((id) =>
  document.getElementById(id),
);
const rows = [...document.querySelectorAll("#questions > details")];

function filter() {
  const wanted = search.value.trim().toLowerCase();
  for (const row of rows) {
    row.hidden = !(
      (!show.value || row.dataset.tags.split(" ").includes(show.value)) &&
      (!group.value || row.dataset.group === group.value) &&
      row.firstElementChild.textContent.toLowerCase().includes(wanted)
    );
  }
  count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

form.addEventListener("input", filter);
form.addEventListener("change", filter);
form.addEventListener("submit", (event) => event.preventDefault());
filter();
