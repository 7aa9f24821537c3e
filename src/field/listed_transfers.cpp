#include "field/listed_transfers.hpp"

namespace haloport::detail {

ListedStorage storage_of(const FieldShape& field, std::size_t array) {
  const auto size = static_cast<std::int64_t>(field.element.size);
  return {array, 0, field.layout.stride(0) * size, field.layout.stride(1) * size};
}

bool has_components_together(const FieldShape& field) {
  return field.layout.size == 0 || field.layout.spec.components == 1 || field.layout.stride(1) == 1;
}

EntryContent::EntryContent(const FieldShape& field, std::span<const std::int64_t> chosen, bool are_together)
    : element(field.element), together(are_together) {
  if (chosen.empty()) components = {{0, field.layout.spec.components}};
  for (const std::int64_t component : chosen) {
    if (components.empty() || components.back().stop != component)
      components.push_back({component, component});
    ++components.back().stop;
  }
}

void add_listed(std::vector<Transfer>& transfers, const EntryContent& content, const ListedStorage& from,
                const EntryList& from_list, const ListedStorage& to, const EntryList& to_list,
                std::optional<Reduction> how) {
  if (from_list.empty()) return;
  const auto size = static_cast<std::int64_t>(content.element.size);
  for (const Interval& run : content.components) {
    transfers.push_back(with_lists_as_loops(
        {.from_array = from.array,
         .to_array = to.array,
         .element = content.together ? run.length() * size : size,
         .from = from.offset + run.start * from.component_stride,
         .to = to.offset + run.start * to.component_stride,
         .loops = {{content.together ? 1 : run.length(), from.component_stride, to.component_stride},
                   {from_list.size(), from.entry_stride, to.entry_stride}},
         .effect = {.number = content.element, .how = how},
         .from_list = from_list,
         .to_list = to_list}));
  }
}

}  // namespace haloport::detail
