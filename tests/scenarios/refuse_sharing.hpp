// Makes this process's system calls fail as they do in containers.
#pragma once

namespace haloport::test {

enum class Refusal {
  none,
  memfd,    ///< no memfd can be made, nor opened through /proc
  all,      ///< nor any named segment
  room,     ///< segments can be made, but not filled
  signals,  ///< a signal undoes every attempt to fill more than 64 KiB at once
};

void refuse_sharing(Refusal refusal);

}  // namespace haloport::test
