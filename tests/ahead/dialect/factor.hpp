#pragma once
const double Factor = 10;
