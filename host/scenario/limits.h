// The loader's own limits, which bound its time, memory and stack. See also model/limits.h.
#pragma once

#include <cstddef>

namespace droves::limits {

inline constexpr size_t kFileBytes = 1U << 20U;     ///< Of a file, and of it with all it extends.
inline constexpr size_t kFiles = 64;                ///< Read for one scenario, through `extends`.
inline constexpr size_t kBytesOfFiles = 4U << 20U;  ///< Of those together, comments and all.
inline constexpr size_t kValues = 250'000;          ///< Numbers, strings, lists and tables in them.
inline constexpr size_t kAttachmentBytes = 64U << 20U;      ///< Of any other file that it reads.
inline constexpr size_t kBytesOfAttachments = 128U << 20U;  ///< Of those together.
inline constexpr size_t kTableColumns = 16'384;             ///< Of a CSV file, as of a spreadsheet.
inline constexpr size_t kTableCells = 1U << 26U;  ///< Rows times columns, in all CSV files.
inline constexpr size_t kAttachments = 4096;      ///< Files, with those that a map names.
inline constexpr size_t kMapBytes = 512U << 20U;  ///< Of memory, to read a map from an editor.
inline constexpr size_t kMapNesting = 100;        ///< Of its XML or JSON.
inline constexpr size_t kMapValues = 10'000;      ///< The ground values that it offers.
inline constexpr size_t kMapSteps = 1U << 30U;    ///< To draw it. A step is one tile of one layer.
inline constexpr size_t kTilesetPixels = 1U << 27U;  ///< Decoded or averaged, for its colours.
inline constexpr size_t kFrames = 64;                ///< The icons or images of one look.
inline constexpr size_t kSprites = 512;              ///< Those of all kinds together.
inline constexpr int kSpriteSide = 1024;             ///< Of such an image, in pixels.
inline constexpr size_t kLabels = 256;               ///< In one list.
inline constexpr size_t kSlots = 4096;  ///< Of one kind or the world, with each `per` written out.
/// Slots, and senses counted for each kind that they look at, of all kinds together.
inline constexpr size_t kSlotsAndSenses = 100'000;
inline constexpr size_t kExpandedValues = 1'000'000;  ///< Copied from traits and adverts.
inline constexpr size_t kNesting = 32;                ///< Tables and arrays, one inside another.
inline constexpr size_t kNameLength = 100;
inline constexpr size_t kPathLength = 500;  ///< Of a key, with all those that it is inside.
inline constexpr size_t kNames = 1000;      ///< In one table of params, vars, senses and so on.
inline constexpr size_t kLinks = 1000;  ///< Of one kind, each counted for every kind that it holds.
/// The chains of kinds that one name may stand for, through senses and links to traits.
inline constexpr size_t kLinkChains = 256;
inline constexpr size_t kDirectors = 32;
inline constexpr size_t kCurvePoints = 64;
inline constexpr size_t kArguments = 32;  ///< Of one function.
/// Nodes and actions in one tree, each counted for every place in which it is used.
inline constexpr size_t kTreeParts = 512;
inline constexpr size_t kErrors = 100;  ///< And as many warnings.
/// Times that errors come up again, as one in a trait does for each of its kinds.
inline constexpr size_t kRepeatedErrors = 1000;
/// Terms in the whole scenario, counting those of a curve or a `per` once for each use.
inline constexpr size_t kTerms = 1'000'000;

/// In one `was`.
inline constexpr size_t kFormerNames = 8;

}  // namespace droves::limits
