#include "common/config/yaml.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/strings.h"
#include "common/config/automatic_value.h"
#include "okra/v1/range.pb.h"
#include "utf8_validity.h"
#include "yaml-cpp/yaml.h"

namespace okra {
namespace {

using Field = google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr size_t kMaxFileBytes = 1 << 20;
// Aliases can expand a small file exponentially (billion laughs), so the expanded values and bytes are limited too.
constexpr int kMaxValueCount = 1 << 18;
constexpr size_t kMaxExpandedBytes = 4 << 20;

const Field& FindField(const Message& message, std::string_view key) {
  const auto& type = *message.GetDescriptor();
  if (const Field* field = type.FindFieldByName(key)) return *field;
  std::vector<std::string> names;
  names.reserve(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names.emplace_back(type.field(i)->name());
  throw Error("unknown key '", key, "'", FormatSuggestion(key, names));
}

// Parses 2500, 2_500, 2.5e3 or 2.5k, and validates it against the field's type and range.
double ParseNumber(const Field& field, const std::string& text) {
  std::string digits(absl::StripAsciiWhitespace(text));
  std::erase(digits, '_');
  for (const auto& [suffix, exponent] : {std::pair{'k', "e3"}, {'K', "e3"}, {'M', "e6"}, {'G', "e9"}}) {
    if (digits.ends_with(suffix)) digits.replace(digits.size() - 1, 1, exponent);
  }
  const v1::Range& range = field.options().GetExtension(v1::range);
  if (range.automatic() && absl::EqualsIgnoreCase(digits, "auto")) return kAutomaticValue;
  double value = 0;
  if (!absl::SimpleAtod(digits, &value) || !std::isfinite(value)) {
    throw Error(field.name(), " must be a number, such as 0.5, 1e6 or 1M", range.automatic() ? ", or auto" : "",
                ", not '", text, "'");
  }
  double max_value = range.max();
  if (field.cpp_type() != Field::CPPTYPE_DOUBLE) {
    if (value != std::floor(value)) throw Error(field.name(), " must be an integer, not '", text, "'");
    if (field.cpp_type() == Field::CPPTYPE_INT32) {
      max_value = std::min<double>(max_value, std::numeric_limits<int32_t>::max());
    }
  }
  if (value < range.min()) {
    throw Error(field.name(), " must be at least ", std::format("{}", range.min()), ", not ", text);
  }
  if (value > max_value) throw Error(field.name(), " must be at most ", std::format("{}", max_value), ", not ", text);
  return value;
}

int ParseEnum(const Field& field, const std::string& text) {
  const auto& type = *field.enum_type();
  if (const auto* value = type.FindValueByName(absl::AsciiStrToUpper(text))) return value->number();
  std::vector<std::string> names;
  names.reserve(type.value_count());
  for (int i = 0; i < type.value_count(); ++i) names.push_back(absl::AsciiStrToLower(type.value(i)->name()));
  throw Error("unknown ", field.name(), " '", text, "'", FormatSuggestion(text, names));
}

// The only repeated fields in the schemas are doubles, strings and messages.
void SetScalar(const Field& field, const std::string& text, Message& message) {
  const auto& reflection = *message.GetReflection();
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE:
      if (field.is_repeated()) {
        reflection.AddDouble(&message, &field, ParseNumber(field, text));
      } else {
        reflection.SetDouble(&message, &field, ParseNumber(field, text));
      }
      break;
    case Field::CPPTYPE_INT32:
      reflection.SetInt32(&message, &field, static_cast<int32_t>(ParseNumber(field, text)));
      break;
    case Field::CPPTYPE_INT64:
      reflection.SetInt64(&message, &field, static_cast<int64_t>(ParseNumber(field, text)));
      break;
    case Field::CPPTYPE_ENUM:
      reflection.SetEnumValue(&message, &field, ParseEnum(field, text));
      break;
    case Field::CPPTYPE_STRING:
      if (!utf8_range::IsStructurallyValid(text)) {
        throw Error(field.name(), " is not UTF-8; save the file in that encoding");
      }
      if (field.is_repeated()) {
        reflection.AddString(&message, &field, text);
      } else {
        reflection.SetString(&message, &field, text);
      }
      break;
    case Field::CPPTYPE_BOOL: {
      bool value = false;
      if (!absl::SimpleAtob(text, &value)) throw Error(field.name(), " must be true or false, not '", text, "'");
      reflection.SetBool(&message, &field, value);
      break;
    }
    default:
      throw Error(field.name(), " must be a mapping of keys to values, not '", text, "'");
  }
}

// Traverses a document, and tracks the current line for error messages.
class YamlReader {
 public:
  KeyLineMap Merge(const YAML::Node& node, Message& message) {
    KeyLineMap lines;
    if (node.IsNull()) return lines;
    RecordNode(node);
    if (!node.IsMap()) throw Error("expected lines of the form 'key: value'");
    for (const auto& entry : node) {
      RecordNode(entry.first);
      const Field& field = FindField(message, entry.first.Scalar());
      if (!lines.emplace(field.name(), line_).second) throw Error("the key '", field.name(), "' is given twice");
      if (field.is_repeated()) message.GetReflection()->ClearField(&message, &field);
      if (field.is_repeated() && entry.second.IsSequence()) {
        for (int index = 0; const YAML::Node& item : entry.second) {
          lines[absl::StrCat(field.name(), "/", index++)] = item.Mark().line + 1;
          MergeValue(item, field, message);
        }
      } else {
        lines[absl::StrCat(field.name(), "/0")] = line_;
        MergeValue(entry.second, field, message);
      }
    }
    return lines;
  }

  [[nodiscard]] int line() const { return line_; }

 private:
  void RecordNode(const YAML::Node& node) {
    line_ = node.Mark().line + 1;
    if (++value_count_ > kMaxValueCount) throw Error("the file contains more than ", kMaxValueCount, " values");
    if (node.IsScalar()) expanded_bytes_ += node.Scalar().size();
    if (expanded_bytes_ > kMaxExpandedBytes) {
      throw Error("the file exceeds ", kMaxExpandedBytes >> 20U, " MiB once its aliases are expanded");
    }
  }

  void MergeValue(const YAML::Node& node, const Field& field, Message& message) {
    if (node.IsNull() && field.name() == "description") return;
    if (node.IsNull()) throw Error(field.name(), " has no value");
    RecordNode(node);
    if (node.IsScalar()) {
      SetScalar(field, node.Scalar(), message);
    } else if (field.message_type() == nullptr) {
      throw Error(field.name(), " must be a single value, not a ", node.IsMap() ? "mapping" : "list");
    } else {
      const auto& reflection = *message.GetReflection();
      Merge(node, field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                      : *reflection.MutableMessage(&message, &field));
    }
  }

  int line_ = 1;
  int value_count_ = 0;
  size_t expanded_bytes_ = 0;
};

// Describes an invisible character or a pasted code fence near `error_line`. Returns an empty string if there is none.
std::string DescribeInvalidCharacter(const std::string& text, int error_line, bool is_syntax_error) {
  std::string description;
  for (int line_number = 0; const std::string_view line : absl::StrSplit(text, '\n')) {
    if (++line_number > error_line + 1) break;
    const auto describe = [&](std::string_view problem) {
      description = absl::StrCat("; line ", line_number, " ", problem);
    };
    const std::string_view indentation = line.substr(0, line.find_first_not_of(" \t"));
    if (line.substr(indentation.size()).starts_with("```")) {
      return absl::StrCat("; line ", line_number, " is a Markdown code fence, which must be removed");
    }
    // The parser may report a syntax error some lines after its cause.
    if (!is_syntax_error && line_number != error_line) continue;
    const std::string_view content = line.substr(0, line.find('#'));
    if (absl::StrContains(indentation, '\t') && content.size() > indentation.size()) {
      describe("is indented with a tab; YAML needs spaces");
    }
    for (const auto& [character, name] : {std::pair{"\u00a0", "a no-break space (U+00A0)"},
                                          {"\u202f", "a narrow no-break space (U+202F)"},
                                          {"\u200b", "a zero-width space (U+200B)"},
                                          {"\u3000", "an ideographic space (U+3000)"}}) {
      if (absl::StrContains(content, character)) describe(absl::StrCat("has ", name, "; YAML needs ordinary spaces"));
    }
  }
  return description;
}

void EmitMessage(const Message& message, YAML::Emitter& emitter);

void EmitSingularField(const Message& message, const Field& field, YAML::Emitter& emitter) {
  const auto& reflection = *message.GetReflection();
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE: {
      const double value = reflection.GetDouble(message, &field);
      const bool is_automatic = field.options().GetExtension(v1::range).automatic() && value == kAutomaticValue;
      emitter << (is_automatic ? "auto" : std::format("{}", value));
      break;
    }
    case Field::CPPTYPE_INT32:
      emitter << reflection.GetInt32(message, &field);
      break;
    case Field::CPPTYPE_INT64:
      emitter << reflection.GetInt64(message, &field);
      break;
    case Field::CPPTYPE_ENUM:
      emitter << absl::AsciiStrToLower(reflection.GetEnum(message, &field)->name());
      break;
    case Field::CPPTYPE_STRING:
      emitter << YAML::DoubleQuoted << reflection.GetString(message, &field);
      break;
    case Field::CPPTYPE_BOOL:
      emitter << reflection.GetBool(message, &field);
      break;
    default:
      EmitMessage(reflection.GetMessage(message, &field), emitter);
  }
}

void EmitMessage(const Message& message, YAML::Emitter& emitter) {
  const auto& reflection = *message.GetReflection();
  std::vector<const Field*> fields;
  reflection.ListFields(message, &fields);
  emitter << YAML::BeginMap;
  for (const Field* field : fields) {
    emitter << YAML::Key << std::string(field->name()) << YAML::Value;
    if (!field->is_repeated()) {
      EmitSingularField(message, *field, emitter);
      continue;
    }
    if (field->cpp_type() == Field::CPPTYPE_DOUBLE) emitter << YAML::Flow;
    emitter << YAML::BeginSeq;
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      if (field->cpp_type() == Field::CPPTYPE_STRING) {
        emitter << YAML::DoubleQuoted << reflection.GetRepeatedString(message, field, i);
      } else if (field->message_type() == nullptr) {
        emitter << std::format("{}", reflection.GetRepeatedDouble(message, field, i));
      } else {
        EmitMessage(reflection.GetRepeatedMessage(message, field, i), emitter << YAML::Flow);
      }
    }
    emitter << YAML::EndSeq;
  }
  emitter << YAML::EndMap;
}

}  // namespace

KeyLineMap MergeYamlFile(const std::filesystem::path& path, Message& message) {
  std::string text = ReadFile(path, kMaxFileBytes);
  // YAML allows a lone CR as a line break, and yaml-cpp does not. UTF-16 text, which has LF bytes, stays as it is.
  if (!absl::StrContains(text, '\n')) std::ranges::replace(text, '\r', '\n');
  YamlReader reader;
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    const auto is_empty = [](const YAML::Node& document) { return document.IsNull(); };
    if (std::ssize(documents) - std::ranges::count_if(documents, is_empty) > 1) {
      throw Error("the file contains more than one YAML document; remove the '---' between them");
    }
    const auto document = std::ranges::find_if_not(documents, is_empty);
    return document == documents.end() ? KeyLineMap() : reader.Merge(*document, message);
  } catch (const YAML::Exception& error) {
    throw Error(path.string(), ":", error.mark.line + 1, ": not valid YAML: ", error.msg,
                DescribeInvalidCharacter(text, error.mark.line + 1, /*is_syntax_error=*/true));
  } catch (const Error& error) {
    throw Error(path.string(), ":", reader.line(), ": ", error.what(),
                DescribeInvalidCharacter(text, reader.line(), /*is_syntax_error=*/false));
  }
}

void SetField(std::string_view key, const std::string& value, Message& message) {
  const Field& field = FindField(message, key);
  if (!field.is_repeated()) {
    SetScalar(field, value, message);
    return;
  }
  message.GetReflection()->ClearField(&message, &field);
  for (const std::string_view item : absl::StrSplit(value, absl::ByAnyChar("[,]"), absl::SkipWhitespace())) {
    SetScalar(field, std::string(item), message);
  }
}

std::string FormatYaml(const Message& message) {
  YAML::Emitter emitter;
  EmitMessage(message, emitter);
  return absl::StrCat(emitter.c_str(), "\n");
}

void MaterialiseDefaults(Message& message) {
  const auto& reflection = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const Field* field = message.GetDescriptor()->field(i);
    if (field->is_repeated()) continue;
    if (field->cpp_type() == Field::CPPTYPE_DOUBLE) {
      reflection.SetDouble(&message, field, reflection.GetDouble(message, field));
    } else if (field->cpp_type() == Field::CPPTYPE_INT32) {
      reflection.SetInt32(&message, field, reflection.GetInt32(message, field));
    } else if (field->cpp_type() == Field::CPPTYPE_INT64) {
      reflection.SetInt64(&message, field, reflection.GetInt64(message, field));
    } else if (field->cpp_type() == Field::CPPTYPE_BOOL) {
      reflection.SetBool(&message, field, reflection.GetBool(message, field));
    } else if (field->cpp_type() == Field::CPPTYPE_ENUM) {
      reflection.SetEnum(&message, field, reflection.GetEnum(message, field));
    } else if (field->cpp_type() == Field::CPPTYPE_STRING) {
      reflection.SetString(&message, field, reflection.GetString(message, field));
    }
  }
}

}  // namespace okra
