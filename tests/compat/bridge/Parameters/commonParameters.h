// Stands in for the host's.
#ifndef HOST_COMMON_PARAMETERS_H
#define HOST_COMMON_PARAMETERS_H

class CommonParameters {
 public:
  static int Lx() { return 12; }
  static int Ly() { return 24; }
  static int Lz() { return 36; }
  static int Lt() { return 48; }
  static int NPEx() { return 0; }
  static int NPEy() { return 0; }
  static int NPEz() { return 1; }
  static int NPEt() { return 1; }
};

#endif
