// `droves schema`: makes the JSON Schema of scenario files from the loader's table of keys.
//
// It is draft 7, which ignores whatever stands beside a `$ref`, so a key with a description never
// has one. Nor does it use `allOf`, on which Taplo times out.
#include <nlohmann/json.hpp>

#include "host/cli/completion.h"
#include "host/cli/console.h"
#include "host/scenario/keys.h"

namespace droves::cli {
namespace {

using Schema = nlohmann::ordered_json;

Schema schema_of(const keys::ValueType& type);

Schema table_schema(keys::KeyList keys, const Schema& types = "object") {
  Schema schema = {{"type", types}, {"additionalProperties", false}};
  for (const keys::Key& key : keys) {
    Schema& property = schema["properties"][std::string(key.name)] = schema_of(key.type);
    property["description"] = key.description;
  }
  return schema;
}

Schema form_schema(const keys::ValueType& type) {
  using keys::Form;
  const auto expression_or = [](const char* other) {
    return Schema::array({"number", "string", "boolean", other});
  };
  const auto by_label = [](const Schema& item) {
    return Schema{{"type", {"number", "string", "boolean", "object", "array"}},
                  {"additionalProperties", item},
                  {"items", item}};
  };
  const auto any_of = [](const std::vector<Schema>& options) { return Schema{{"anyOf", options}}; };
  Schema expression = {{"type", {"number", "string", "boolean"}}};
  Schema text = {{"type", "string"}};
  const Schema text_or_list = Schema::array({"string", "array"});
  Schema pair = {{"type", "array"}, {"items", expression}, {"minItems", 2}, {"maxItems", 2}};
  const Schema statement = {{"$ref", "#/definitions/statement"}};
  Schema choice = {{"enum", std::vector(type.choices.begin(), type.choices.end())}};
  switch (type.form) {
    case Form::Expression: break;
    case Form::Expressions: return {{"type", expression_or("array")}, {"items", expression}};
    case Form::ByLabel: return by_label(by_label(expression));
    case Form::Labels:
      return {{"type", Schema::array({"array", "integer"})},
              {"items", any_of({text, form_schema(keys::table(keys::kLabel))})},
              {"minimum", 1}};
    case Form::Pair: return pair;
    case Form::Size: return any_of({expression, pair});
    case Form::Polygon: return {{"type", "array"}, {"items", pair}, {"minItems", 3}};
    case Form::Color:
      return {{"type", text_or_list},
              {"pattern", "^#[0-9a-fA-F]{6}$"},
              {"items", expression},
              {"minItems", 3},
              {"maxItems", 3}};
    case Form::Curve: return {{"type", expression_or("array")}, {"items", pair}};
    case Form::Text: return text;
    case Form::Texts: return {{"type", text_or_list}, {"items", text}};
    case Form::Boolean: return {{"type", "boolean"}};
    case Form::Index: return {{"type", "integer"}, {"minimum", 0}};
    case Form::Version: return {{"enum", Schema::array({1})}};
    case Form::Statements: return any_of({statement, {{"type", "array"}, {"items", statement}}});
    case Form::Choice: return choice;
    case Form::Table: return table_schema(type.keys);
    case Form::TableOrExpression: return table_schema(type.keys, expression_or("object"));
    case Form::ChoiceOrTable: return any_of({choice, table_schema(type.keys)});
    case Form::Place:
      return any_of(
          {choice, pair, table_schema(keys::kPlaceWhere), table_schema(keys::kPlaceRings)});
    case Form::Symbols: {
      Schema symbol = table_schema(type.keys);
      symbol["additionalProperties"] = expression;
      return {{"type", "object"},
              {"propertyNames", {{"minLength", 1}, {"maxLength", 1}}},
              {"additionalProperties", symbol}};
    }
    case Form::Kind: return {{"$ref", "#/definitions/kind"}};
  }
  return expression;
}

Schema schema_of(const keys::ValueType& type) {
  Schema schema = form_schema(type);
  if (type.is_list) schema = {{"type", "array"}, {"items", schema}};
  if (type.is_named) schema = {{"type", "object"}, {"additionalProperties", schema}};
  return schema;
}

}  // namespace

Exit schema_command() {
  Schema schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                   {"title", "Droves scenario"},
                   {"description",
                    "No key is required, since `extends` or a trait may supply it. `droves check` "
                    "finds what a schema cannot."}};
  schema.update(table_schema(keys::kScenario));
  schema["definitions"] = {
      {"kind", table_schema(keys::kKind)},
      {"statement", table_schema(keys::kBlock, Schema::array({"string", "object"}))}};
  print(schema.dump(2) + '\n');
  return Exit::Done;
}

}  // namespace droves::cli
