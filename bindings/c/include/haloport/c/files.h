/// \file
/// Restart files and time series. Where Haloport was built without HDF5, these calls say what to install.
#ifndef HALOPORT_C_FILES_H
#define HALOPORT_C_FILES_H

#include <haloport/c/field.h>

/// A name in a file, and a field; or with a null `field`, a number that is the same on every rank. A rank
/// that a grid leaves out gives neither.
typedef struct haloport_dataset {
  const char* name;
  haloport_field* field;
  void* number;
  haloport_type type;  ///< of the number
} haloport_dataset;

/// Options of a restart file.
typedef struct haloport_write_spec {
  size_t size;  ///< set by the defaults
  int replace;  ///< whether to replace a file that holds more than these datasets, or is no HDF5 file
  int unused;
} haloport_write_spec;

/// Nothing else is lost.
static inline haloport_write_spec haloport_write_spec_defaults(void) {
  const haloport_write_spec spec = {sizeof spec, 0, 0};
  return spec;
}

/// Writes each field's owned cells as a dataset of the global shape. If the write fails or is killed, an
/// earlier file stays whole. Collective over the fields' ranks.
HALOPORT_C_API haloport_status haloport_write_hdf5(const char* path, int count,
                                                   const haloport_dataset* datasets,
                                                   const haloport_write_spec* spec);
/// Fills fields and numbers, on any decomposition. Collective over `comm`. If that is null, it is over the
/// fields' ranks.
HALOPORT_C_API haloport_status haloport_read_hdf5(const haloport_comm* comm, const char* path, int count,
                                                  const haloport_dataset* datasets);

/// A file to which steps are added, with an XDMF file beside it for ParaView.
typedef struct haloport_series haloport_series;

/// Options of a series, as in `haloport::SeriesSpec`.
typedef struct haloport_series_spec {
  size_t size;                    ///< set by the defaults
  const haloport_comm* comm;      ///< the ranks that make each call; if null, those of the latest fields
  const char* const* axis_names;  ///< a name for each axis, and perhaps one for the components
  int axis_count;                 ///< of `axis_names`
  int unused;
} haloport_series_spec;

/// The axes are x, y and z.
static inline haloport_series_spec haloport_series_spec_defaults(void) {
  const haloport_series_spec spec = {sizeof spec, NULL, NULL, 0, 0};
  return spec;
}

/// Options of a new step.
typedef struct haloport_append_spec {
  size_t size;   ///< set by the defaults
  int cut_back;  ///< whether to remove the steps at this time and later, as after a restart
  int unused;
} haloport_append_spec;

/// A time that is not later than the last is refused.
static inline haloport_append_spec haloport_append_spec_defaults(void) {
  const haloport_append_spec spec = {sizeof spec, 0, 0};
  return spec;
}

/// Names a series, which is continued if it exists. It touches no file, and is not collective.
HALOPORT_C_API haloport_status haloport_series_create(const char* path, const haloport_series_spec* spec,
                                                      haloport_series** series);
/// The position of each index along a dimension, for the whole domain. Every rank gives the same, before the
/// first step.
HALOPORT_C_API haloport_status haloport_series_set_coordinates(haloport_series* series, const char* name,
                                                               int64_t count, const double* positions);
/// The units of a dataset, of a dimension, or of `time`, likewise.
HALOPORT_C_API haloport_status haloport_series_set_units(haloport_series* series, const char* name,
                                                         const char* units);
/// An attribute: `title` is one of the file, and `u/long_name` one of the dataset or dimension u.
HALOPORT_C_API haloport_status haloport_series_set_text_attribute(haloport_series* series, const char* name,
                                                                  const char* text);
/// An attribute that is an integer.
HALOPORT_C_API haloport_status haloport_series_set_integer_attribute(haloport_series* series,
                                                                     const char* name, int64_t number);
/// An attribute that is a real number.
HALOPORT_C_API haloport_status haloport_series_set_real_attribute(haloport_series* series, const char* name,
                                                                  double number);
/// Adds a step, and returns when it is on the disk. Every step holds the same datasets. Collective.
HALOPORT_C_API haloport_status haloport_series_append(haloport_series* series, double time, int count,
                                                      const haloport_dataset* datasets,
                                                      const haloport_append_spec* spec);
/// Fills fields and numbers from a step, on any decomposition. The first step is 0, and the last is -1.
/// `time` may be null. Collective.
HALOPORT_C_API haloport_status haloport_series_read(haloport_series* series, int64_t step, int count,
                                                    const haloport_dataset* datasets, double* time);
/// The `count` steps so far, of which `times` gets the first `capacity`. Collective.
HALOPORT_C_API haloport_status haloport_series_times(const haloport_series* series, int64_t capacity,
                                                     double* times, int64_t* count);
/// Frees the handle. The file is open only during a call.
HALOPORT_C_API void haloport_series_free(haloport_series* series);

#endif
