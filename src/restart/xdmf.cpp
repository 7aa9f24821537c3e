#include "restart/xdmf.hpp"

#include "restart/series_layout.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace haloport::detail {

namespace {

constexpr std::string_view opening = R"(<?xml version="1.0" encoding="UTF-8"?>
<!-- Haloport writes this file, and replaces it without asking. -->
<Xdmf Version="2.0">
<Domain>
<Grid Name="series" GridType="Collection" CollectionType="Temporal">
)";
constexpr std::string_view closing = "</Grid>\n</Domain>\n</Xdmf>\n";

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const bool plain = std::string_view("<>&\"'").find(c) == std::string_view::npos;
    out += plain ? std::string(1, c) : concat("&#", int{c}, ";");
  }
  return out;
}

std::string joined(const Extents& numbers) {
  std::string text;
  for (const std::uint64_t number : numbers) text += concat(text.empty() ? "" : " ", number);
  return text;
}

// Empty for a type that XDMF lacks.
std::string type_attributes(const ElementType& element) {
  using Kind = ElementType::Kind;
  const std::size_t widest = element.kind == Kind::unsigned_integer ? 4 : 8;
  if (element.kind == Kind::complex || element.kind == Kind::opaque || element.size > widest) return {};
  const std::string_view type = element.kind == Kind::real             ? "Float"
                                : element.kind == Kind::signed_integer ? "Int"
                                                                       : "UInt";
  return concat("NumberType=\"", type, "\" Precision=\"", element.size, "\"");
}

// How many of a variable's dimensions are those of its mesh; a last one may hold components. 0 if ParaView
// cannot show it.
std::size_t mesh_axes(const Variable& variable) {
  constexpr std::uint64_t most_components = 32;
  const Extents& shape = variable.entry.shape;
  if (shape.empty() || type_attributes(variable.entry.element.value_or(ElementType{})).empty()) return 0;
  if (variable.entry.has_components() && shape.size() <= 4 && shape.back() <= most_components)
    return shape.size() - 1;
  return shape.size() <= 3 ? shape.size() : 0;
}

// XDMF's reader drops these from both ends of a dataset's address.
bool is_trimmed(char c) { return c == ' ' || static_cast<unsigned char>(c) >= 0x80; }

class StepText {
 public:
  // XDMF's reader takes what precedes a colon for the kind of storage.
  StepText(const std::string& file, std::uint64_t step)
      : file_(concat(is_trimmed(file.front()) || file.find(':') != std::string::npos ? "FILE:" : "",
                     escaped(file))),
        step_(step) {}

  // Empty if no variable can be shown.
  [[nodiscard]] std::string of(const std::vector<Variable>& variables, double time) const {
    std::map<std::vector<std::string>, std::string> meshes;
    for (const Variable& variable : variables) {
      const std::size_t axes = mesh_axes(variable);
      if (axes == 0) continue;
      std::vector<std::string> dimensions = variable.dimensions;
      dimensions.resize(axes);
      std::string& text = meshes[dimensions];
      if (text.empty()) text = mesh(variable, axes);
      const bool components = axes < variable.dimensions.size();
      for (std::uint64_t i = 0; i < (components ? variable.entry.shape.back() : 1); ++i)
        text += array(variable, axes, i);
    }
    const std::string stamp = concat("<Time Value=\"", number_text(time), "\"/>\n");
    if (meshes.size() == 1)
      return concat("<Grid Name=\"step\">\n", stamp, meshes.begin()->second, "</Grid>\n");
    std::string text;
    for (const auto& [dimensions, body] : meshes) {
      std::string name;
      for (const std::string& dimension : dimensions)
        name += concat(name.empty() ? "" : " ", escaped(dimension));
      text += concat("<Grid Name=\"", name, "\">\n", body, "</Grid>\n");
    }
    if (text.empty()) return text;
    return concat("<Grid Name=\"step\" GridType=\"Collection\" CollectionType=\"Spatial\">\n", stamp, text,
                  "</Grid>\n");
  }

 private:
  // A mesh always has three axes, and XDMF lists the slowest first.
  static Extents mesh_shape(const Variable& variable, std::size_t axes) {
    Extents shape(3 - axes, 1);
    std::copy_n(variable.entry.shape.begin(), axes, std::back_inserter(shape));
    return shape;
  }

  [[nodiscard]] std::string dataset(const std::string& name, const ElementType& element,
                                    const Extents& shape) const {
    return concat("<DataItem Format=\"HDF\" ", type_attributes(element), " Dimensions=\"", joined(shape),
                  "\">", file_, ":/", escaped(name), is_trimmed(name.back()) ? "/." : "", "</DataItem>");
  }

  [[nodiscard]] std::string mesh(const Variable& variable, std::size_t axes) const {
    std::string text =
        concat("<Topology TopologyType=\"3DRectMesh\" Dimensions=\"", joined(mesh_shape(variable, axes)),
               "\"/>\n<Geometry GeometryType=\"VXVYVZ\">\n");
    for (std::size_t axis = axes; axis-- > 0;)
      text += dataset(variable.dimensions[axis], element_type<double>, {variable.entry.shape[axis]}) + "\n";
    for (std::size_t axis = axes; axis < 3; ++axis)
      text += "<DataItem Format=\"XML\" Dimensions=\"1\">0</DataItem>\n";
    return text + "</Geometry>\n";
  }

  [[nodiscard]] std::string array(const Variable& variable, std::size_t axes, std::uint64_t component) const {
    const Entry& entry = variable.entry;
    const ElementType element = entry.element.value_or(ElementType{});
    Extents shape = entry.shape;
    shape.insert(shape.begin(), step_ + 1);
    Extents start(shape.size());
    Extents count = shape;
    start.front() = step_;
    count.front() = 1;
    std::string name = escaped(entry.name);
    if (axes < entry.shape.size()) {
      start.back() = component;
      count.back() = 1;
      name += concat("[", component, "]");
    }
    return concat("<Attribute Name=\"", name, "\" Center=\"Node\"><DataItem ItemType=\"HyperSlab\" ",
                  type_attributes(element), " Dimensions=\"", joined(mesh_shape(variable, axes)),
                  "\"><DataItem Format=\"XML\" NumberType=\"Int\" Precision=\"8\" Dimensions=\"3 ",
                  shape.size(), "\">", joined(start), " ", joined(Extents(shape.size(), 1)), " ",
                  joined(count), "</DataItem>", dataset(entry.name, element, shape),
                  "</DataItem></Attribute>\n");
  }

  std::string file_;
  std::uint64_t step_;
};

bool holds(const File& file, std::uint64_t offset, std::string_view text) {
  std::string found(text.size(), '\0');
  file.read(offset, std::as_writable_bytes(std::span(found)));
  return found == text;
}

void write_text(const File& file, std::uint64_t offset, std::string_view text) {
  file.write(offset, std::as_bytes(std::span(text)));
}

}  // namespace

XdmfFile::XdmfFile(const std::filesystem::path& series)
    : series_name_(series.filename().string()), path_(series) {
  if (series.extension() == ".h5") path_.replace_extension();
  path_ += ".xdmf";
}

XdmfFile::~XdmfFile() {
  if (file_) std::ignore = ftruncate(file_->descriptor(), static_cast<off_t>(earlier_size_));
}

bool XdmfFile::prepare_next(const std::vector<Variable>& variables, std::uint64_t step, double last,
                            double time) {
  const std::string earlier = StepText(series_name_, step - 1).of(variables, last);
  if (earlier.empty()) return true;
  const std::string tail = concat(earlier, closing);
  std::unique_ptr<File> file = File::open(path_, O_RDWR);
  earlier_size_ = file ? file->size() : 0;
  if (earlier_size_ < tail.size() || !holds(*file, earlier_size_ - tail.size(), tail)) return false;
  ending_ = concat(StepText(series_name_, step).of(variables, time), closing);
  file_ = std::move(file);
  // Blanks after the last tag take the disk space, and leave the file valid.
  write_text(*file_, earlier_size_, std::string(ending_.size() - closing.size(), ' '));
  return true;
}

void XdmfFile::prepare_all(const std::vector<Variable>& variables, const std::vector<double>& times) {
  if (StepText(series_name_, 0).of(variables, 0).empty()) return;
  if (const std::unique_ptr<File> old = File::open(path_, O_RDONLY);
      old && !holds(*old, 0, opening.substr(0, old->size())))
    fail("Haloport did not write ", quoted(path_.string()),
         ", which would be lost; move it, or give another path");
  std::string text(opening);
  for (std::size_t step = 0; step < times.size(); ++step)
    text += StepText(series_name_, step).of(variables, times[step]);
  write_text(replacement_.emplace(path_).file(), 0, concat(text, closing));
}

void XdmfFile::commit() {
  if (replacement_) replacement_->commit();
  replacement_.reset();
  if (!file_) return;
  const std::unique_ptr<File> file = std::move(file_);
  write_text(*file, earlier_size_ - closing.size(), ending_);
}

}  // namespace haloport::detail
